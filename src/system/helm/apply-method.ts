import { isFlagOn, valuesOf, type HelmFlag } from './arguments.js';
import { baseRevision, type Revision } from './records.js';
import type { HelmQuirks } from '../../render/helm-versions.js';

/**
 * How Helm writes an object. `server-first` is a release's first server-side apply, in which Helm takes over only the
 * fields that it wrote client-side. `server-forced` takes them from any manager, and `replace` keeps no live field.
 */
export type ApplyMethod = 'client' | 'server' | 'server-first' | 'server-forced' | 'replace';

export function applyMethod(flags: readonly HelmFlag[], helm: HelmQuirks, revisions: readonly Revision[]): ApplyMethod {
  if (isFlagOn(flags, 'force', 'force-replace')) return 'replace';
  const [base, chosen] = [baseRevision(revisions), valuesOf(flags, 'server-side').at(-1) ?? 'auto'];
  // `auto` goes by the latest revision, even if that has failed.
  const isServerSide = chosen === 'auto' ? !base || revisions[0]?.isServerSide : chosen !== 'false';
  if (!helm.appliesServerSide || !isServerSide) return 'client';
  if (isFlagOn(flags, 'force-conflicts')) return 'server-forced';
  return base?.isServerSide ? 'server' : 'server-first';
}
