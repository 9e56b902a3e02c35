import type { Path } from './json.js';

/** A path as an RFC 6901 JSON pointer: `/machine/certSANs/0`. */
export function toPointer(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/** A step of digits is taken for a list index. */
export function fromPointer(pointer: string): Path {
  const read = (step: string): string | number =>
    /^(0|[1-9]\d{0,8})$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~');
  return pointer.split('/').slice(1).map(read);
}
