// The entry's digest is one more value for the chart, so it is written only if the chart takes no notice of it.
import { ProgramRefusal } from '../../lib/errors.js';
import { equal, type Json } from '../../lib/json.js';
import type { Problem } from '../../lib/findings/finding.js';
import { isClusterApiGroup } from '../../lib/kube/groups.js';
import { DIGEST_KEY, entryDigest } from '../../gitops/flux/entry-digest.js';
import type { Renaming } from '../../render/renaming.js';
import type { GeneratedEntry, Recompile } from './checks.js';

const clusterApiSpecs = (renaming: Renaming | undefined): Json[] | undefined =>
  renaming?.resources.filter(({ group }) => isClusterApiGroup(group)).map(({ value }) => value.spec ?? null);

/** Says why the chart cannot be given the digest, if it cannot. */
export async function digestProblem(
  { helmRelease, sources, entry, renaming }: GeneratedEntry,
  recompile: Recompile,
): Promise<Problem | undefined> {
  const because = (reason: string): Problem => ({
    code: 'flux-no-digest',
    resource: helmRelease.resource,
    path: ['spec', 'values'],
    says: `gets no ${DIGEST_KEY} among its values, since ${reason}. So Flux can report Ready=True for patches that failed`,
    fix: `let the chart accept and ignore the value ${DIGEST_KEY}, or look for a new revision in "helm history" after each change of the patches.`,
  });
  const value = { [DIGEST_KEY]: entryDigest(entry.value) };
  try {
    const again = await recompile([...sources, { label: DIGEST_KEY, isSecret: false, value, targetPath: undefined }]);
    const isSame =
      equal(again.entry?.value, entry.value) &&
      equal(clusterApiSpecs(again.outcome.renaming), clusterApiSpecs(renaming));
    return isSame ? undefined : because('the pools or their patches would depend on it');
  } catch (error) {
    if (error instanceof ProgramRefusal) return because('the chart refuses it');
    throw error;
  }
}
