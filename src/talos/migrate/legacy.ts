import { getIn, isObject, mapEntries, mapItems, walk, type Json, type JsonObject, type Path } from '../../lib/json.js';
import { ConfigFailure, type Minor } from '../config.js';
import { decode } from '../schema/decode.js';
import { legacyShape } from '../schema/kinds.js';
import { printablePath } from '../unknown.js';
import { BadField } from './move.js';

// The fields of legacy-shape.ts that a translation looks at. It passes the others on under their own names.

export type Selector = Partial<Record<'hardwareAddr' | 'permanentAddr' | 'busPath' | 'pciID' | 'driver', string>> & {
  physical?: boolean;
};

export interface Addressing {
  addresses?: string[];
  cidr?: string;
  routes?: { network?: string; gateway?: string; source?: string; metric?: number; mtu?: number }[];
  mtu?: number;
  dhcp?: boolean;
  dhcpOptions?: { routeMetric?: number; ipv4?: boolean; ipv6?: boolean; duidv6?: string };
  vip?: { ip?: string; equinixMetal?: object; hcloud?: { apiToken?: string } };
}

export interface Device extends Addressing {
  interface?: string;
  deviceSelector?: Selector;
  ignore?: boolean;
  dummy?: boolean;
  vlans?: (Addressing & { vlanId?: number })[];
  bond?: Partial<Record<'mode' | 'primary' | 'adActorSystem', string>> & {
    interfaces?: string[];
    deviceSelectors?: Selector[];
    arpIPTarget?: string[];
  };
  bridge?: { interfaces?: string[]; stp?: { enabled?: boolean }; vlan?: { vlanFiltering?: boolean } };
  bridgePort?: { master?: string };
  wireguard?: { privateKey?: string; peers?: { endpoint?: string; allowedIPs?: string[] }[] };
}

export interface Network {
  hostname?: string;
  interfaces?: Device[];
  nameservers?: string[];
  searchDomains?: string[];
  disableSearchDomain?: boolean;
  extraHostEntries?: { ip?: string; aliases?: string[] }[];
  kubespan?: object;
}

/** The version whose legacy fields we read and whose documents we write, whatever later ones add or remove. */
const MIGRATES_FOR: Minor = 12;

export const NETWORK_PATH = ['machine', 'network'];
export const STABLE_HOSTNAME_PATH = ['machine', 'features', 'stableHostname'];

/** The part of a v1alpha1 document that can move. */
export interface Legacy {
  network: Network;
  stableHostname: boolean;
  /** The path of each mapping that holds a `$patch`. */
  directives: Path[];
  /** Whether the text has this field, even if it is empty. */
  has(path: Path): boolean;
}

function withoutDirectives(value: Json): Json {
  if (Array.isArray(value)) return mapItems(value, withoutDirectives);
  if (!isObject(value)) return value;
  const rest = mapEntries(value, (item, key) => (key === '$patch' ? undefined : withoutDirectives(item)));
  return '$patch' in value && Object.keys(rest).length === 0 ? null : rest;
}

/** Go cannot tell null, an empty string or a zero from a field left out. A list keeps its indexes. */
function withoutUnset(value: Json): Json {
  if (Array.isArray(value)) return mapItems(value, (item) => withoutUnset(item ?? {}));
  if (!isObject(value)) return value;
  return mapEntries(value, (item) => (item === null || item === '' || item === 0 ? undefined : withoutUnset(item)));
}

/** Reads the fields as Talos does, and refuses what Talos cannot load. */
export function readLegacy(document: JsonObject): Legacy {
  const network = getIn(document, ...NETWORK_PATH) ?? null;
  const features = { stableHostname: getIn(document, ...STABLE_HOSTNAME_PATH) ?? null };
  const part = { machine: isObject(document.machine) ? { network, features } : (document.machine ?? null) };
  const directives: Path[] = [];
  walk(part, (value, path) => {
    if (isObject(value) && '$patch' in value) directives.push([...path]);
    if (value === null && typeof path.at(-1) === 'number')
      throw new BadField(`${printablePath(path)} is empty`, [...path]);
  });
  try {
    const options = { library: MIGRATES_FOR, title: 'the v1alpha1 document' };
    const decoded = withoutUnset(decode(withoutDirectives(part) as JsonObject, legacyShape(), options));
    return {
      network: (getIn(decoded, ...NETWORK_PATH) ?? {}) as Network,
      stableHostname: getIn(decoded, ...STABLE_HOSTNAME_PATH) === true,
      directives,
      has: (path) => getIn(document, ...path) !== undefined,
    };
  } catch (error) {
    if (!(error instanceof ConfigFailure && error.badField)) throw error;
    throw new BadField([error.message, error.badField.advice].filter(Boolean).join('; '), error.badField.path);
  }
}
