import { groupBy } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { getIn } from '../base/json.js';
import { quirksOf, type HelmQuirks } from '../helm/versions.js';
import type { Upgrade } from '../pools/plan/compare.js';
import type { Helm } from '../ports/programs.js';

/** The Helm that will run the upgrade: the version that the user gave, else the one at hand, else the worst. */
export async function upgradingHelm(version: string | undefined, helm: Helm): Promise<HelmQuirks> {
  if (version !== undefined) return quirksOf(version);
  try {
    return quirksOf(await helm.version());
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return quirksOf('4.2.0');
  }
}

/**
 * Which objects of a stream lose their last newline under this Helm. `helm template` shows neither an object's place
 * in its chart file nor how that file ends, so one that shares a file is taken not to be its last, and one whose live
 * text has lost its newline is taken to lose it again.
 */
export function newlineLosers(
  { dropsFinalNewline, trimsEveryDocument }: HelmQuirks,
  stream: string,
): Upgrade['dropsNewline'] {
  const files = groupBy(stream.matchAll(/^# Source: (.*\S)/gm), ([, file]) => file);
  const hasOwnFile = (source: string | undefined): boolean => files.get(source)?.length === 1;
  return ({ finalScalar, source, blocks }, live) => {
    if (!dropsFinalNewline || !finalScalar || blocks.length === 0) return false;
    const text = getIn(live?.value, ...finalScalar);
    return (typeof text === 'string' && !text.endsWith('\n')) || (trimsEveryDocument && !hasOwnFile(source));
  };
}
