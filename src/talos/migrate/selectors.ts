import { stringAt, type JsonObject, type Path } from '../../lib/json.js';
import { shortHash } from '../values/link-names.js';
import type { Device, Selector } from './legacy.js';
import type { Move } from './move.js';

const TERMS = {
  hardwareAddr: 'mac(link.hardware_addr)',
  permanentAddr: 'mac(link.permanent_addr)',
  busPath: 'link.bus_path',
  pciID: 'link.pciid',
  driver: 'link.driver',
} as const;

/** The values in it that only one NIC can have. */
function identifiers({ hardwareAddr, permanentAddr, busPath }: Selector): string[] {
  return [hardwareAddr, permanentAddr, busPath].flatMap((value) => (value && !value.includes('*') ? value : []));
}

export function isBroad(selector: Selector): boolean {
  return identifiers(selector).length === 0;
}

function expression(selector: Selector): string {
  return (Object.keys(TERMS) as (keyof typeof TERMS)[])
    .filter((key) => selector[key])
    .map((key) => `glob(${JSON.stringify(selector[key])}, ${TERMS[key]})`)
    .join(' && ');
}

/** Turns selectors into LinkAliasConfig documents. */
export class Aliases {
  private readonly bonded: Set<string>;
  private readonly existing: { name: string; match: string }[];

  constructor(devices: readonly Device[], typed: readonly JsonObject[]) {
    this.bonded = new Set(devices.flatMap(({ bond }) => bond?.deviceSelectors ?? []).flatMap(identifiers));
    this.existing = typed
      .filter(({ kind }) => kind === 'LinkAliasConfig')
      .map((alias) => ({ name: stringAt(alias, 'name') ?? '', match: stringAt(alias, 'selector', 'match') ?? '' }));
  }

  /** The name by which documents refer to the selected link. */
  nameFor(move: Move, path: Path, written: Selector): string {
    if (written.physical === false) move.block(path, 'an alias sees only physical links');
    else if (isBroad(written)) {
      move.block(
        path,
        'it may match several links, and Talos 1.12 skips an alias that does; select one by permanentAddr or busPath',
      );
    }

    let selector = written;
    if (written.hardwareAddr && this.bonded.has(written.hardwareAddr)) {
      selector = { permanentAddr: written.hardwareAddr, ...written, hardwareAddr: undefined };
      move.note(path, 'now matches the permanent address, since a bond gives all its members one hardware address');
    }
    const match = expression(selector);
    const values = identifiers(selector);
    const same = this.existing.find((alias) => alias.match.trim() === match);
    if (same) return same.name;
    if (this.existing.some((alias) => values.some((value) => alias.match.includes(value)))) {
      move.block(
        path,
        'a LinkAliasConfig seems to select this link already, and a link takes one alias; use that name as interface',
      );
    } else if (this.existing.length > 0) {
      move.note(path, 'a link takes one alias, so check that no other LinkAliasConfig selects this one');
    }
    // Named after the NIC, so that patches migrated one by one agree. Ten characters leave room for a VLAN's number.
    const name = `nic-${shortHash(values[0] ?? match)}`;
    move.emit('LinkAliasConfig', { name, selector: { match } });
    return name;
  }
}
