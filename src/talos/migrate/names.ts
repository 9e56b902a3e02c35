import { isIP } from 'node:net';
import type { Path } from '../../base/json.js';
import { decode, HOST, TEXTS } from './legacy.js';
import { compact, Move } from './move.js';
import { treeAt, type Tree } from './tree.js';

export function moveHostname(network: Tree, stableHostname: Tree | undefined, isPatch: boolean): Move[] {
  const field = treeAt(network, 'hostname');
  if (!field) return [];
  const move = new Move(field.path, [field]);
  const directives: Path[] = [];
  const hostname = decode(field, 'text', directives);
  move.holdDirectives(directives);
  if (!hostname) return [move];

  if (hostname.length > 253 || !/^[^.]{1,63}(\.|$)/.test(hostname)) {
    move.hold(field.path, 'HostnameConfig takes up to 253 characters, with 1 to 63 before the first dot');
  }
  // Without "off", it would merge with the `auto: stable` of a generated config, and Talos refuses the pair.
  move.emit('HostnameConfig', { auto: 'off', hostname });
  // The static name already beats it, and it conflicts with the document.
  if (stableHostname && decode(stableHostname, 'flag', [])) move.fields.push(stableHostname);
  if (isPatch)
    move.note(field.path, 'on a config generated for Talos 1.11 or older, also delete machine.features.stableHostname');
  return [move];
}

/** A ResolverConfig conflicts with each of the three fields, so they move together. */
export function moveResolver(network: Tree): Move[] {
  const written = ['nameservers', 'searchDomains', 'disableSearchDomain'].map((name) => treeAt(network, name));
  const fields = written.filter((field) => field !== undefined);
  if (!fields[0]) return [];
  const move = new Move(fields[0].path, fields);
  const directives: Path[] = [];
  const servers = decode(written[0], TEXTS, directives) ?? [];
  const search = compact({
    domains: decode(written[1], TEXTS, directives),
    disableDefault: decode(written[2], 'flag', directives),
  });
  move.holdDirectives(directives);
  servers.forEach((server, index) => {
    if (!isIP(server)) move.hold([...move.path, index], 'ResolverConfig takes only IP addresses');
  });
  const searchDomains = Object.keys(search).length > 0 ? search : undefined;
  if (servers.length > 0 || searchDomains) {
    move.emit('ResolverConfig', { nameservers: servers.map((address) => ({ address })), searchDomains });
  }
  return [move];
}

export function moveHost(entry: Tree): Move {
  const move = new Move(entry.path, [entry]);
  const directives: Path[] = [];
  const { ip = '', aliases = [] } = decode(entry, HOST, directives) ?? {};
  move.holdDirectives(directives);
  if (directives.length === 0 && (!isIP(ip) || aliases.length === 0)) {
    move.hold(entry.path, 'StaticHostConfig needs an IP address and at least one alias');
  }
  move.emit('StaticHostConfig', { name: ip, hostnames: aliases });
  return move;
}
