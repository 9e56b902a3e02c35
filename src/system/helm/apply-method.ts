import { isFlagOn, valuesOf, type HelmFlag } from './arguments.js';
import type { Revision } from './records.js';
import type { HelmQuirks } from '../../render/helm-versions.js';

/** How Helm writes an object. `server-forced` takes fields over from other managers; `replace` keeps no live field. */
export type ApplyMethod = 'client' | 'server' | 'server-forced' | 'replace';

export function applyMethod(flags: readonly HelmFlag[], helm: HelmQuirks, base: Revision | undefined): ApplyMethod {
  if (isFlagOn(flags, 'force', 'force-replace')) return 'replace';
  const chosen = valuesOf(flags, 'server-side').at(-1) ?? 'auto';
  const wasServerSide = base?.isServerSide ?? true;
  if (!helm.appliesServerSide || (chosen === 'auto' ? !wasServerSide : chosen === 'false')) return 'client';
  return isFlagOn(flags, 'force-conflicts') || !wasServerSide ? 'server-forced' : 'server';
}
