import { getIn, hasChildren, listAt, type Json } from '../base/json.js';
import { hasPlaceholder } from '../base/placeholder.js';
import type { Config } from './config.js';
import {
  documentsOf,
  flawsWhere,
  interfacesOf,
  isPresent,
  isText,
  isTrue,
  isWorker,
  legacyAt,
  type Flaw,
} from './conflicts.js';
import { LINK_KINDS } from './kinds.js';
import { mayHoldMore } from './unknown.js';

const someInterface = (test: (entry: Json) => boolean) => (config: Config) =>
  interfacesOf(config).some((entry) => typeof entry === 'object' && test(entry));
const someHostname = (test: (auto: Json | undefined, hostname: Json | undefined) => boolean) => (config: Config) =>
  documentsOf(config, 'HostnameConfig').some(({ auto, hostname }) => test(auto, hostname));

const matches = (pattern: RegExp, value: Json | undefined): boolean =>
  typeof value === 'string' && !hasPlaceholder(value) && pattern.test(value);
/** Whether a field of some item of a link document's list is known, and matches. */
const someLinkItem = (list: string, field: string, pattern: RegExp) => (config: Config) =>
  documentsOf(config, ...LINK_KINDS).some((link) =>
    listAt(link, list).some((item) => matches(pattern, getIn(item, field))),
  );
const ZERO_ADDRESS = /^(0\.0\.0\.0|::)(\/|$)/;

/** What the node refuses in any mode. */
const REFUSALS: readonly Flaw[] = [
  {
    says: 'has an entry of machine.network.interfaces with neither interface nor deviceSelector',
    fix: 'a JSON "add" at a list index inserts a new entry; to extend one, use a strategic patch keyed by its interface.',
    isIn: someInterface((entry) => !getIn(entry, 'interface') && !getIn(entry, 'deviceSelector')),
  },
  {
    says: 'has a vip under machine.network.interfaces on a worker',
    fix: 'only a control plane can hold one.',
    isIn: (config) =>
      isWorker(config) &&
      someInterface((entry) => [entry, ...listAt(entry, 'vlans')].some((link) => isPresent(getIn(link, 'vip'))))(
        config,
      ),
  },
  {
    says: 'has a bond with arpIPTarget or adActorSystem, which Talos does not support',
    fix: 'remove the field.',
    isIn: someInterface(
      (entry) =>
        !isTrue(getIn(entry, 'ignore')) &&
        (hasChildren(getIn(entry, 'bond', 'arpIPTarget')) || isText(getIn(entry, 'bond', 'adActorSystem'))),
    ),
  },
  {
    says: 'has a HostnameConfig with both auto and hostname',
    fix: 'add auto: "off" beside the hostname; the generated document has auto: stable.',
    isIn: someHostname((auto, hostname) => auto === 'stable' && isText(hostname)),
  },
  {
    says: 'has a HostnameConfig that yields no name',
    fix: 'write auto: stable, or auto: "off" together with a hostname.',
    isIn: someHostname((auto, hostname) => auto === false || ((auto ?? 'off') === 'off' && !hostname)),
  },
  {
    says: 'has a link document with a route whose destination, gateway or source is the zero address',
    fix: 'leave that field out; a default route has only a gateway.',
    isIn: (config) =>
      ['destination', 'gateway', 'source'].some((field) => someLinkItem('routes', field, ZERO_ADDRESS)(config)),
  },
  {
    says: 'has a link document with an address that has no prefix length',
    fix: 'add one; /32 or /128 is what the legacy form assumed.',
    isIn: someLinkItem('addresses', 'address', /^[^/]+$/),
  },
  {
    says: 'has a WireguardConfig with a peer whose endpoint is a DNS name',
    fix: 'give an IP address and a port, or keep the link in machine.network.interfaces.',
    isIn: someLinkItem('peers', 'endpoint', /^[^[]*[a-z]/i),
  },
  {
    says: 'has a BondConfig with no bondMode',
    fix: 'set one; the legacy default was balance-rr.',
    isIn: (config) => documentsOf(config, 'BondConfig').some((bond) => !bond.bondMode && !mayHoldMore(bond)),
  },
  {
    says: 'has a machine.ca or cluster.ca that is not base64',
    fix: "encode the PEM text. Nothing expands a variable there, unless a Job's shell writes the template.",
    isIn: (config) =>
      ['machine', 'cluster'].some((owner) =>
        ['crt', 'key'].some((part) => matches(/[^A-Za-z0-9+/=\r\n]/, legacyAt(config, owner, 'ca', part))),
      ),
  },
];

export function refusals(config: Config): Flaw[] {
  return flawsWhere(config, REFUSALS);
}

/** Refused in metal mode only. */
export const KERNEL_ARGUMENTS: Flaw = {
  says: 'sets machine.install.extraKernelArgs beside grubUseUKICmdline, which a metal machine refuses',
  fix: 'add grubUseUKICmdline: false, or build the arguments into the image.',
  isIn: (config) =>
    hasChildren(legacyAt(config, 'machine', 'install', 'extraKernelArgs')) &&
    isTrue(legacyAt(config, 'machine', 'install', 'grubUseUKICmdline')),
};
