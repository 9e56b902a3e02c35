import type { Path } from '../../lib/json.js';
import { isAddressAndPort, isPrefix } from '../values/addresses.js';
import { vlanName } from '../values/link-names.js';
import { commonFields, emitDhcp, emitVip } from './addressing.js';
import type { Addressing, Device } from './legacy.js';
import { compact, type LooseFields, type Move } from './move.js';
import type { Aliases } from './selectors.js';

export interface DeviceContext {
  aliases: Aliases;
  bridges: ReadonlySet<string>;
  isWorker: boolean;
}

const BOND_RENAMES: Record<string, string> = {
  resendIgmp: 'resendIGMP',
  tlbDynamicLb: 'tlbLogicalLb',
  peerNotifyDelay: 'peerNotifDelay',
};

function bondFields(move: Move, bond: NonNullable<Device['bond']>, aliases: Aliases): LooseFields {
  const path = [...move.path, 'bond'];
  const { interfaces = [], deviceSelectors = [], mode, primary, arpIPTarget, adActorSystem, ...options } = bond;
  if (primary) move.block([...path, 'primary'], 'BondConfig has no such field');
  if (arpIPTarget?.length)
    move.block([...path, 'arpIPTarget'], 'Talos refuses it in the legacy form, so it never took effect');
  if (adActorSystem) move.block([...path, 'adActorSystem'], 'BondConfig has no such field');
  if (interfaces.length > 0 === deviceSelectors.length > 0)
    move.block(path, 'a bond needs either interfaces or deviceSelectors');
  const selected = deviceSelectors.map((selector, index) =>
    aliases.nameFor(move, [...path, 'deviceSelectors', index], selector),
  );
  return {
    links: [...interfaces, ...selected],
    bondMode: mode ?? 'balance-rr',
    ...Object.fromEntries(Object.entries(options).map(([key, value]) => [BOND_RENAMES[key] ?? key, value])),
  };
}

function bridgeFields({ interfaces, stp, vlan }: NonNullable<Device['bridge']>): LooseFields {
  return {
    links: interfaces,
    // On by default in the legacy form, and off in a document.
    stp: { enabled: stp?.enabled ?? true },
    vlan: vlan?.vlanFiltering === undefined ? undefined : { filtering: vlan.vlanFiltering },
  };
}

function wireguardFields(move: Move, { peers = [], ...own }: NonNullable<Device['wireguard']>): LooseFields {
  const path = [...move.path, 'wireguard'];
  if (!own.privateKey) move.block(path, 'WireguardConfig needs a privateKey');
  peers.forEach(({ endpoint, allowedIPs = [] }, index) => {
    const peer = [...path, 'peers', index];
    if (endpoint && !isAddressAndPort(endpoint))
      move.block([...peer, 'endpoint'], 'WireguardConfig takes only IP:port, not a DNS name');
    if (!allowedIPs.every(isPrefix)) move.block([...peer, 'allowedIPs'], 'each must be a CIDR');
  });
  return { ...own, peers: peers.map(compact) };
}

function ownKind(move: Move, device: Device, aliases: Aliases): [kind: string, fields: LooseFields] {
  const { bond, bridge, wireguard, dummy, deviceSelector } = device;
  if ([bond, bridge, wireguard, dummy, deviceSelector].filter(Boolean).length > 1) {
    move.block(move.path, 'a document takes only one of bond, bridge, wireguard, dummy and deviceSelector');
  }
  if (bond) return ['BondConfig', bondFields(move, bond, aliases)];
  if (bridge) return ['BridgeConfig', bridgeFields(bridge)];
  if (wireguard) return ['WireguardConfig', wireguardFields(move, wireguard)];
  return [dummy ? 'DummyLinkConfig' : 'LinkConfig', {}];
}

/** Translates one entry of `interfaces`. */
export function translateDevice(move: Move, device: Device, { aliases, bridges, isWorker }: DeviceContext): void {
  const { path } = move;
  const { deviceSelector, bridgePort, vlans = [] } = device;
  if (!device.interface === !deviceSelector) move.block(path, 'it needs either interface or deviceSelector');
  if (device.ignore) move.block([...path, 'ignore'], 'no document leaves a link alone: up: false would take it down');
  const name = deviceSelector
    ? aliases.nameFor(move, [...path, 'deviceSelector'], deviceSelector)
    : (device.interface ?? '');

  const emitLink = (at: Path, link: Addressing, linkName: string, kind: string, fields: LooseFields): void => {
    move.emit(kind, { name: linkName, ...fields, ...commonFields(move, at, link, kind === 'VLANConfig') });
    emitDhcp(move, at, linkName, link);
    emitVip(move, at, linkName, link, isWorker);
  };
  emitLink(path, device, name, ...ownKind(move, device, aliases));

  vlans.forEach((vlan, index) => {
    const at = [...path, 'vlans', index];
    const { vlanId = 0 } = vlan;
    if (vlanId < 1 || vlanId > 4094) move.block(at, 'VLANConfig needs a vlanId from 1 to 4094');
    if (deviceSelector)
      move.note(at, `its link is now called ${vlanName(name, vlanId)}, after the alias and not the NIC`);
    emitLink(at, vlan, vlanName(name, vlanId), 'VLANConfig', { parent: name, vlanID: vlanId });
  });

  if (!bridgePort) return;
  const { master = '' } = bridgePort;
  if (!bridges.has(master))
    move.block([...path, 'bridgePort'], 'its bridge is not in this file, and only a BridgeConfig can list its ports');
  move.emit('BridgeConfig', { name: master, links: [name] });
}
