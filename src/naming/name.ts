import { HASH_LENGTH } from '../config/options.js';

const OBJECT_NAME_LENGTH = 253;
// A Job's name also becomes the value of a label.
const JOB_NAME_LENGTH = 63;

/** Whether a name ends in a dash and the start of `digest`, as it does after an earlier pass. */
export function endsInOwnHash(name: string, digest: string): boolean {
  const suffix = name.slice(name.lastIndexOf('-') + 1);
  return (
    suffix !== name && suffix.length >= HASH_LENGTH.min && suffix.length <= HASH_LENGTH.max && digest.startsWith(suffix)
  );
}

function withHash(name: string, hash: string, maxLength: number): string {
  // A cut just after a dot would leave ".-", which no object name may hold.
  return `${name.slice(0, maxLength - hash.length - 1).replace(/\.$/, '')}-${hash}`;
}

export function templateName(sourceName: string, digest: string, hashLength: number): string {
  return endsInOwnHash(sourceName, digest)
    ? sourceName
    : withHash(sourceName, digest.slice(0, hashLength), OBJECT_NAME_LENGTH);
}

export function jobName(sourceName: string, digest: string, hashLength: number): string {
  return withHash(sourceName, digest.slice(0, hashLength), JOB_NAME_LENGTH);
}
