import {
  getIn,
  hasChildren,
  listAt,
  stringAt,
  stringsAt,
  type Json,
  type JsonObject,
  type Path,
} from '../base/json.js';
import { hasPlaceholder } from '../base/placeholder.js';
import { legacyDocument, type Config } from './config.js';

/** Something wrong with a finished config. */
export interface Flaw {
  says: string;
  fix: string;
  /** Whether a config has it, so that the step which brought it can be found. */
  isIn(config: Config): boolean;
}

export function flawsWhere(config: Config, candidates: readonly Flaw[]): Flaw[] {
  return candidates.filter((flaw) => flaw.isIn(config));
}

export const documentsOf = (config: Config, ...kinds: string[]): JsonObject[] =>
  config.filter(({ kind }) => kinds.some((each) => each === kind));

/** A run-time value that stands alone may turn out empty. */
export const isText = (value: Json | undefined): boolean =>
  typeof value === 'string' && value !== '' && !/^\0(?!generated\0)[^\0]*\0$/.test(value);
export const isTrue = (value: Json | undefined): boolean =>
  value === true || (typeof value === 'string' && /^(y|yes|on)$/i.test(value));
export const isPresent = (value: Json | undefined): boolean => value !== undefined && value !== null;

// Not node:net, which takes longer to load than these checks take to run.
const IP_ADDRESS = /^(\d{1,3}(\.\d{1,3}){3}|[\da-f]{0,4}(:[\da-f]{0,4}){2,7})$/i;

type Row = [
  kind: string,
  field: string,
  isSet: (value: Json | undefined) => boolean,
  applies?: (document: JsonObject) => boolean,
];
const encrypts = (name: string) => (document: JsonObject) => document.name === name && hasChildren(document.encryption);

/** The whole list for Talos 1.12 and 1.13. The document's presence is enough, whatever it sets. */
const CONFLICTS: readonly Row[] = [
  ['HostnameConfig', 'machine.network.hostname', isText],
  ['HostnameConfig', 'machine.features.stableHostname', isTrue],
  ['ResolverConfig', 'machine.network.searchDomains', Array.isArray],
  [
    'ResolverConfig',
    'machine.network.nameservers',
    (value) => stringsAt(value).some((address) => IP_ADDRESS.test(address)),
  ],
  ['ResolverConfig', 'machine.network.disableSearchDomain', isTrue],
  ['TimeSyncConfig', 'machine.time.disabled', isTrue],
  ['TimeSyncConfig', 'machine.time.servers', hasChildren],
  [
    'TimeSyncConfig',
    'machine.time.bootTimeout',
    (value) => typeof value === 'string' && !hasPlaceholder(value) && /[1-9]/.test(value),
  ],
  ['VolumeConfig', 'machine.systemDiskEncryption.state', isPresent, encrypts('STATE')],
  ['VolumeConfig', 'machine.systemDiskEncryption.ephemeral', isPresent, encrypts('EPHEMERAL')],
  ['KubeSpanConfig', 'machine.network.kubespan', isPresent],
];

export const legacyAt = (config: Config, ...path: Path): Json | undefined => getIn(legacyDocument(config), ...path);

export function schemaConflicts(finished: Config): Flaw[] {
  if (finished.length < 2) return [];
  const againstLegacy = CONFLICTS.map(([kind, field, isSet, applies = () => true]): Flaw => ({
    says: `sets ${field} beside a ${kind} document`,
    fix:
      kind === 'HostnameConfig'
        ? `drop ${field}, and name the machine with hostname.source or in HostnameConfig (with auto: "off"), which Talos generates from 1.12.`
        : `keep one of the two${field.includes('network') ? '; talos-hash migrate translates the legacy form' : ''}.`,
    isIn: (config) => documentsOf(config, kind).some(applies) && isSet(legacyAt(config, ...field.split('.'))),
  }));
  return flawsWhere(finished, againstLegacy);
}

export const interfacesOf = (config: Config): Json[] =>
  listAt(legacyDocument(config), 'machine', 'network', 'interfaces');
export const isWorker = (config: Config): boolean =>
  ['worker', 'join'].includes(stringAt(legacyDocument(config), 'machine', 'type') ?? '');
