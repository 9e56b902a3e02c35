import * as z from 'zod/mini';
import { getIn } from '../lib/json.js';
import type { ValueType } from './value-types.js';

/**
 * Lets a template that ran before talos-hash did keep its name, so that no machine is replaced. `adopt` writes pins.
 * With `{ kind: 'TalosConfigTemplate', namespace: 'a', name: 'blue', digest: 'v1:3f21…' }`, the template `blue` is
 * not renamed until its spec has another digest.
 */
export interface Pin {
  kind: string;
  namespace: string;
  name: string;
  /** `v1:` and 64 hex digits. */
  digest: string;
  /**
   * How many newlines end each string of the live spec, which cannot be changed. The default is one. `job` is for a
   * block scalar that ends the document of the template's Job.
   */
  newlines?: { data?: number; strategicPatches?: number[]; job?: number };
}

function pinSchema(): z.ZodMiniType<Pin> {
  const required = (key: string): z.ZodMiniString => z.string(`needs a ${key}`).check(z.minLength(1, `needs a ${key}`));
  const badDigest = 'needs a digest of "v1:" and 64 hex digits';
  const badCount = 'has newlines that are not counts for data, strategicPatches and job';
  const count = z.int(badCount).check(z.gte(0, badCount), z.lte(1000, badCount));
  const newlines = z.strictObject(
    {
      data: z.exactOptional(count),
      strategicPatches: z.exactOptional(z.array(count, badCount)),
      job: z.exactOptional(count),
    },
    badCount,
  );
  return z.strictObject(
    {
      kind: required('kind'),
      namespace: required('namespace'),
      name: required('name'),
      digest: z.string(badDigest).check(z.regex(/^v1:[0-9a-f]{64}$/, badDigest)),
      newlines: z.optional(newlines),
    },
    {
      error: (issue) =>
        issue.code === 'unrecognized_keys' ? `has the unknown key "${issue.keys[0]}"` : 'is not a mapping',
    },
  );
}

export const PINS: ValueType<readonly Pin[]> = {
  schema: () => z.array(pinSchema(), 'must be a list, as talos-hash adopt writes it'),
  convert: (accepted) => accepted as Pin[],
};

/** `path` is `data`, or `strategicPatches` and an index. */
export function pinnedNewlines({ newlines }: Pin, ...path: (string | number)[]): number {
  return Number(getIn(newlines, ...path) ?? 1);
}
