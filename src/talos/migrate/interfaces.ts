import { formatPath, stringAt, stringsAt } from '../../lib/json.js';
import { uniqueKeyOf } from '../schema/documents.js';
import { hasDhcpOrDefaultRoute } from './addressing.js';
import { translateDevice } from './device.js';
import { isDhcp, isLink, type Documents } from './documents.js';
import { NETWORK_PATH, type Device, type Legacy } from './legacy.js';
import { Move, type TypedDocument } from './move.js';
import { Aliases, isBroad } from './selectors.js';

export interface NetworkContext {
  typed: readonly TypedDocument[];
  isWorker: boolean;
  /** The user states that no NIC relies on default DHCP. */
  allLinksNamed: boolean;
}

interface Entry {
  move: Move;
  device: Device;
}

/** Entries that touch the same link, directly or through others. Each group moves whole or not at all. */
function connect(entries: readonly Entry[]): Entry[][] {
  const groupOf = new Map<string | Entry, Entry[]>();
  const touched = ({ move }: Entry): string[] =>
    move.documents.flatMap((document) => [
      uniqueKeyOf(document),
      ...stringsAt(document, 'links').map((name) => uniqueKeyOf({ kind: 'LinkConfig', name })),
    ]);
  for (const entry of entries) {
    const neighbours = new Set(touched(entry).flatMap((identity) => groupOf.get(identity) ?? []));
    const group = entries.filter((other) => other === entry || neighbours.has(other));
    for (const key of [...group, ...group.flatMap(touched)]) groupOf.set(key, group);
  }
  return [...new Set(entries.map((entry) => groupOf.get(entry) ?? []))];
}

function isVirtual(device: Device): boolean {
  return Boolean(device.wireguard ?? device.dummy) || device.interface === 'lo';
}

function isUplink(device: Device): boolean {
  return !device.ignore && !isVirtual(device) && [device, ...(device.vlans ?? [])].some(hasDhcpOrDefaultRoute);
}

function mayMatchAnyNic({ deviceSelector, bond }: Device): boolean {
  return [deviceSelector, ...(bond?.deviceSelectors ?? [])].some((selector) => selector && isBroad(selector));
}

function blockRest(entries: readonly Entry[], text: string): void {
  for (const { move } of entries) if (move.blockers.length === 0) move.block(move.path, text);
}

export function moveInterfaces({ network, directives }: Legacy, documents: Documents, context: NetworkContext): Move[] {
  const entries = (network.interfaces ?? []).map((device, index): Entry => ({
    move: new Move([[...NETWORK_PATH, 'interfaces', index]], directives),
    device,
  }));
  const devices = entries.map(({ device }) => device);
  const { typed, isWorker, allLinksNamed } = context;
  const bridges = new Set([
    ...devices.flatMap((device) => (device.bridge && device.interface) ?? []),
    ...typed.flatMap((document) => (document.kind === 'BridgeConfig' ? (stringAt(document, 'name') ?? []) : [])),
  ]);
  const aliases = new Aliases(devices, typed);
  for (const { move, device } of entries) translateDevice(move, device, { aliases, bridges, isWorker });

  const broad = entries.find(({ device }) => mayMatchAnyNic(device));
  if (broad) {
    const nics = entries.filter(({ device }) => !isVirtual(device));
    blockRest(nics, `the selector of ${formatPath(broad.move.path)}, which stays, may match its links too`);
  }

  // The first link or DHCP document ends default DHCP and link-up on every NIC, and nothing can ask for them back.
  const endsDefaults = !allLinksNamed && !typed.some((document) => isLink(document) || isDhcp(document));
  if (endsDefaults && !devices.some(isUplink)) {
    blockRest(
      entries,
      'a link document turns off default DHCP on every NIC, and no link here has DHCP or a default route; add the uplink, or pass --all-links-named',
    );
  }

  for (const group of connect(entries)) {
    documents.accept(group.map(({ move }) => move));
    const cause = group.find(({ move }) => move.blockers.length > 0);
    if (cause) blockRest(group, `it shares a link or a VIP with ${formatPath(cause.move.path)}, which stays`);
  }

  const moved = entries.find(({ move }) => move.blockers.length === 0)?.move;
  if (endsDefaults) {
    moved?.note(
      moved.path.slice(0, -1),
      'NICs that the config does not name no longer come up or run DHCP; give each one in use a DHCPv4Config',
    );
  }
  return entries.map(({ move }) => move);
}
