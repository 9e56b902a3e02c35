import { createHash } from 'node:crypto';

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 6);
}

/** The name that Talos gives a legacy VLAN, which has to fit the kernel's 15 characters. */
export function vlanName(parent: string, id: number): string {
  return `${parent.length > 10 ? parent.slice(0, 4) + shortHash(parent) : parent}.${id}`;
}
