import { formatPath, type Path } from '../../base/json.js';
import { didYouMean } from '../../base/text.js';
import { readPlain } from '../../yaml/scalars.js';
import { isNull, Refusal, refuse, type Tree } from './tree.js';

type Shape = 'text' | 'flag' | 'count' | readonly [Shape] | { readonly [key: string]: Shape };
type Value<S> = S extends 'text'
  ? string
  : S extends 'flag'
    ? boolean
    : S extends 'count'
      ? number
      : S extends readonly [infer Item]
        ? Value<Item>[]
        : { [Key in keyof S]?: Value<S[Key]> };

export const TEXTS = ['text'] as const;
export const HOST = { ip: 'text', aliases: TEXTS } as const;

const SELECTOR = {
  hardwareAddr: 'text',
  permanentAddr: 'text',
  busPath: 'text',
  pciID: 'text',
  driver: 'text',
  physical: 'flag',
} as const;

const ADDRESSING = {
  addresses: TEXTS,
  cidr: 'text',
  routes: [{ network: 'text', gateway: 'text', source: 'text', metric: 'count', mtu: 'count' }],
  mtu: 'count',
  dhcp: 'flag',
  dhcpOptions: { routeMetric: 'count', ipv4: 'flag', ipv6: 'flag', duidv6: 'text' },
  vip: { ip: 'text', equinixMetal: { apiToken: 'text' }, hcloud: { apiToken: 'text' } },
} as const;

const BOND = {
  interfaces: TEXTS,
  deviceSelectors: [SELECTOR],
  mode: 'text',
  primary: 'text',
  arpIPTarget: TEXTS,
  adActorSystem: 'text',
  xmitHashPolicy: 'text',
  lacpRate: 'text',
  arpValidate: 'text',
  arpAllTargets: 'text',
  primaryReselect: 'text',
  failOverMac: 'text',
  adSelect: 'text',
  miimon: 'count',
  updelay: 'count',
  downdelay: 'count',
  arpInterval: 'count',
  resendIgmp: 'count',
  minLinks: 'count',
  lpInterval: 'count',
  packetsPerSlave: 'count',
  numPeerNotif: 'count',
  tlbDynamicLb: 'count',
  allSlavesActive: 'count',
  useCarrier: 'flag',
  adActorSysPrio: 'count',
  adUserPortKey: 'count',
  peerNotifyDelay: 'count',
} as const;

export const DEVICE = {
  ...ADDRESSING,
  interface: 'text',
  deviceSelector: SELECTOR,
  ignore: 'flag',
  dummy: 'flag',
  vlans: [{ ...ADDRESSING, vlanId: 'count' }],
  bond: BOND,
  bridge: { interfaces: TEXTS, stp: { enabled: 'flag' }, vlan: { vlanFiltering: 'flag' } },
  bridgePort: { master: 'text' },
  wireguard: {
    privateKey: 'text',
    listenPort: 'count',
    firewallMark: 'count',
    peers: [{ publicKey: 'text', endpoint: 'text', persistentKeepaliveInterval: 'text', allowedIPs: TEXTS }],
  },
} as const;

export type Selector = Value<typeof SELECTOR>;
export type Addressing = Value<typeof ADDRESSING>;
export type Device = Value<typeof DEVICE>;

export function checkKeys(tree: Tree, known: readonly string[]): void {
  if (!tree.fields && !isNull(tree)) throw refuse(tree, 'must be a mapping');
  for (const [name, { key, node }] of tree.fields ?? []) {
    if (known.includes(name) || name === '$patch') continue;
    // With the space after a colon left out, a key holds its value too.
    const detail = /^[a-z]{1,30}$/i.test(name) ? ` "${name}"; ${didYouMean(name, known).trim()}` : '';
    throw new Refusal(`${formatPath(tree.path)} has an unknown key${detail}`, (key ?? node).range[0]);
  }
}

function decodeShape(tree: Tree, shape: Shape, directives: Path[]): unknown {
  if (tree.fields?.has('$patch')) {
    directives.push(tree.path);
    if (typeof shape === 'string' || Array.isArray(shape)) return undefined;
  }
  if (isNull(tree)) return undefined;
  if (shape === 'text') {
    if (tree.text === undefined) throw refuse(tree, 'must be a string');
    return tree.text;
  }
  if (typeof shape === 'string') {
    const value = readPlain(tree.text ?? '');
    if (shape === 'flag' && typeof value === 'boolean') return value;
    if (shape === 'count' && tree.plain && Number.isInteger(value) && Number(value) >= 0) return value;
    throw refuse(tree, shape === 'flag' ? 'must be true or false' : 'must be a whole number, without quotes');
  }
  if (Array.isArray(shape)) {
    if (!tree.items) throw refuse(tree, 'must be a list');
    return tree.items.flatMap((item) => {
      if (isNull(item)) throw refuse(item, 'is empty');
      return decodeShape(item, shape[0] as Shape, directives) ?? [];
    });
  }
  checkKeys(tree, Object.keys(shape));
  const entries = Object.entries(shape).map(([name, inner]) => {
    const field = tree.fields?.get(name);
    return [name, field && decodeShape(field, inner, directives)] as const;
  });
  // Go cannot tell an empty string or a zero from a field left out.
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== '' && value !== 0));
}

/** Reads a field as Talos does, and refuses what Talos cannot load. Adds the path of each `$patch` to `directives`. */
export function decode<const S extends Shape>(
  tree: Tree | undefined,
  shape: S,
  directives: Path[],
): Value<S> | undefined {
  return tree && (decodeShape(tree, shape, directives) as Value<S> | undefined);
}
