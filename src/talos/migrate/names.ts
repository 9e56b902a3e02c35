import { HOSTNAME } from '../schema/formats.js';
import { isAddress } from '../values/addresses.js';
import { NETWORK_PATH, STABLE_HOSTNAME_PATH, type Legacy } from './legacy.js';
import { compact, Move } from './move.js';

/** A HostnameConfig conflicts with both `hostname` and `stableHostname`, so they move together. */
export function moveHostname(legacy: Legacy, isPatch: boolean): Move[] {
  const { hostname } = legacy.network;
  const [first, ...rest] = [
    ...[[...NETWORK_PATH, 'hostname']].filter((path) => legacy.has(path)),
    ...(legacy.stableHostname ? [STABLE_HOSTNAME_PATH] : []),
  ];
  if (!first) return [];
  const move = new Move([first, ...rest], legacy.directives);
  if (!hostname) {
    if (legacy.stableHostname) move.emit('HostnameConfig', { auto: 'stable' });
  } else if (!HOSTNAME.pattern.test(hostname)) {
    move.block(first, `HostnameConfig takes ${HOSTNAME.wanted}`);
  } else {
    // Without "off", it would merge with the `auto: stable` of a generated config, and Talos refuses the pair.
    move.emit('HostnameConfig', { auto: 'off', hostname });
  }
  if (isPatch && move.documents.length > 0)
    move.note(first, 'on a config generated for Talos 1.11 or older, also delete machine.features.stableHostname');
  return [move];
}

/** A ResolverConfig conflicts with each of the three fields, so they move together. */
export function moveResolver(legacy: Legacy): Move[] {
  const [first, ...rest] = ['nameservers', 'searchDomains', 'disableSearchDomain']
    .map((name) => [...NETWORK_PATH, name])
    .filter((path) => legacy.has(path));
  if (!first) return [];
  const move = new Move([first, ...rest], legacy.directives);
  if (move.blockers.length > 0) return [move];
  const { nameservers = [], searchDomains: domains, disableSearchDomain } = legacy.network;
  const search = compact({ domains, disableDefault: disableSearchDomain });
  nameservers.forEach((server, index) => {
    if (!isAddress(server)) move.block([...first, index], 'ResolverConfig takes only IP addresses');
  });
  const searchDomains = Object.keys(search).length > 0 ? search : undefined;
  if (nameservers.length > 0 || searchDomains) {
    move.emit('ResolverConfig', { nameservers: nameservers.map((address) => ({ address })), searchDomains });
  }
  return [move];
}

export function moveHosts({ network, directives }: Legacy): Move[] {
  return (network.extraHostEntries ?? []).map(({ ip = '', aliases = [] }, index) => {
    const move = new Move([[...NETWORK_PATH, 'extraHostEntries', index]], directives);
    if (move.blockers.length === 0 && (!isAddress(ip) || aliases.length === 0)) {
      move.block(move.path, 'StaticHostConfig needs an IP address and at least one alias');
    }
    move.emit('StaticHostConfig', { name: ip, hostnames: aliases });
    return move;
  });
}
