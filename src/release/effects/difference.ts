import { unique } from '../../lib/collections.js';
import { startsWith, type Json } from '../../lib/json.js';
import { changesOf, isDroppedNull, type FieldChange } from './fields.js';
import type { Pool, TemplateUse } from '../../capi/pool.js';

export type SpecComparison = (kind: string, before: Json | undefined, after: Json | undefined) => FieldChange[];

/** A changed field, and the kind of the template that holds it, unless the pool itself does. */
export interface OwnedChange {
  change: FieldChange;
  owner?: string;
}

/** What differs between two states of one pool. */
export interface Difference {
  /** These call for new machines. */
  changes: OwnedChange[];
  renames: { kind: string; before: string; after: string }[];
  /** Objects that the pool names, whose spec changes under the same name. */
  edits: { use: TemplateUse; changes: OwnedChange[] }[];
  patchInputs: OwnedChange[];
}

/** It serves only the first machine of a new cluster, so the Talos control plane provider does not compare it. */
const INIT_CONFIG = ['controlPlaneConfig', 'init'];

function ownChanges(before: Json, after: Json): OwnedChange[] {
  return changesOf(before, after)
    .filter((change) => !isDroppedNull(change) && !startsWith([...change.within, ...change.path], INIT_CONFIG))
    .map((change) => ({ change }));
}

export function differenceOf(before: Pool, after: Pool, compareSpecs: SpecComparison): Difference {
  const difference: Difference = {
    changes: ownChanges(before.fields, after.fields),
    renames: [],
    edits: [],
    patchInputs: ownChanges(before.patchInputs, after.patchInputs),
  };
  for (const role of unique([...before.uses, ...after.uses].map((use) => use.role))) {
    const [old, now] = [before, after].map(({ uses }) => uses.find((use) => use.role === role));
    const isSameKind = old?.kind === now?.kind;
    const inSpec =
      old?.template && now?.template && isSameKind
        ? compareSpecs(now.kind, old.template.value.spec, now.template.value.spec)
        : [];
    const changes = inSpec.map((change) => ({ change, owner: now?.kind }));
    if (now && isSameKind && old?.name === now.name) {
      if (changes.length > 0) difference.edits.push({ use: now, changes });
      continue;
    }
    if (old && now) difference.renames.push({ kind: now.kind, before: old.name, after: now.name });
    const label = (use: TemplateUse | undefined): string | undefined =>
      use && (isSameKind ? use.name : `${use.kind}/${use.name}`);
    const byName = { change: { within: [], path: [role], before: label(old), after: label(now) } };
    difference.changes.push(...(changes.length > 0 ? changes : [byName]));
  }
  return difference;
}
