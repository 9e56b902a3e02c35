// The flags that `upgrade --prune` has too.
import { UsageError } from '../../lib/errors.js';
import { durationFlag, type Arguments, type Flags } from '../cli/flags.js';
import type { PrunePolicy } from './decide.js';

export const PRUNE_POLICY_FLAGS: Flags = {
  'min-age': { value: 'DURATION', help: 'keep templates younger than this (default 1h)' },
  'keep-last': { value: 'N', help: 'keep the N newest unused templates of each source name (default 2)' },
};

export function policyFrom(args: Arguments): PrunePolicy {
  const keepLast = args.last('keep-last') ?? '2';
  if (!/^\d{1,9}$/.test(keepLast)) throw new UsageError(`--keep-last takes a whole number, not "${keepLast}"`);
  return { minAgeSeconds: durationFlag(args, 'min-age', '1h'), keepLast: Number(keepLast) };
}
