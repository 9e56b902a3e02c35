import { isObject, type Json, type JsonObject, type Path } from '../lib/json.js';
import { titleOf } from './documents.js';
import { vlanName } from './link-names.js';
import { at, documentsOf, itemsOf, recordsAt, textOf, type Found } from './lookup.js';
import type { Subject } from './subject.js';
import { nameOfField } from './survey.js';

// The parts of a config that several rules read. Most stand in the v1alpha1 document, or from 1.14 in one of their own.

export interface Part {
  /** For a message. */
  where: string;
  value: JsonObject;
}

/** A field that has a place in the v1alpha1 document and another in a typed one. */
export interface Setting {
  document: JsonObject;
  path: string[];
  value: Found;
  nameOf(...inner: Path): string;
}

export function settingsAt(
  { config, legacy }: Subject,
  legacyPath: string,
  kind: string,
  typedPath: string,
): Setting[] {
  const found: Setting[] = [];
  for (const document of [legacy, ...documentsOf(config, kind)]) {
    const dotted = document === legacy ? legacyPath : typedPath;
    const value = at(document, dotted);
    if (value === undefined) continue;
    const path = dotted.split('.');
    found.push({ document, path, value, nameOf: (...inner) => nameOfField(document, [...path, ...inner]) });
  }
  return found;
}

export const kubeletConfigs = (subject: Subject): Setting[] =>
  settingsAt(subject, 'machine.kubelet.extraConfig', 'KubeletConfig', 'config');
const kubeletArguments = (subject: Subject): Setting[] =>
  settingsAt(subject, 'machine.kubelet.extraArgs', 'KubeletConfig', 'extraArgs');

/** Whether a command-line flag may override what the kubelet's config file says. */
export function hasKubeletFlag(subject: Subject, ...flags: string[]): boolean {
  return kubeletArguments(subject).some(({ value }) => flags.some((flag) => at(value, flag) !== undefined));
}

/** The entries of a kubelet flag that takes a list with commas. One that holds a run-time value is left out. */
export function kubeletFlagEntries(subject: Subject, flag: string): { where: string; entry: string }[] {
  return kubeletArguments(subject).flatMap((setting) =>
    [at(setting.value, flag) ?? []]
      .flat()
      .flatMap((text) => (typeof text === 'string' ? text.split(',') : []))
      .filter((entry) => textOf(entry))
      .map((entry) => ({ where: setting.nameOf(flag), entry })),
  );
}

const COMPONENTS = {
  kubelet: ['machine.kubelet', 'KubeletConfig'],
  apiServer: ['cluster.apiServer', 'KubeAPIServerConfig'],
  controllerManager: ['cluster.controllerManager', 'KubeControllerManagerConfig'],
  scheduler: ['cluster.scheduler', 'KubeSchedulerConfig'],
  etcd: ['cluster.etcd', ''],
} as const;
export type Component = keyof typeof COMPONENTS;

/** One field of each program that the machine runs. */
export function componentSettings(subject: Subject, field: string): (Setting & { component: Component })[] {
  const running = subject.role === 'controlplane' ? (Object.keys(COMPONENTS) as Component[]) : (['kubelet'] as const);
  return running.flatMap((component) => {
    const [path, kind] = COMPONENTS[component];
    return settingsAt(subject, `${path}.${field}`, kind, field).map((setting) => ({ ...setting, component }));
  });
}

export function typedParts({ config }: Subject, ...kinds: string[]): Part[] {
  return documentsOf(config, ...kinds).map((value) => ({ where: titleOf(value), value }));
}

export const interfacesOf = ({ legacy }: Subject): Part[] => recordsAt(legacy, 'machine.network.interfaces');

/** Those that Talos validates. */
export const activeInterfacesOf = (subject: Subject): Part[] =>
  interfacesOf(subject).filter(({ value }) => !at(value, 'ignore'));

export function vlansOf({ where, value }: Part): Part[] {
  return recordsAt(value, 'vlans', `${where}.vlans`);
}

/** Every legacy interface and VLAN, by the name of its link. */
export function legacyLinks(subject: Subject): { name: string | undefined; entry: Json }[] {
  return itemsOf(at(subject.legacy, 'machine.network.interfaces')).flatMap((entry) => {
    const name = isObject(entry) && typeof entry.interface === 'string' ? entry.interface : undefined;
    const vlans = itemsOf(at(entry, 'vlans')).map((vlan) => ({
      name: name && vlanName(name, Number(at(vlan, 'vlanId'))),
      entry: vlan,
    }));
    return [{ name, entry }, ...vlans];
  });
}

export function podSecurityOf(subject: Subject): Part[] {
  return [
    ...recordsAt(subject.legacy, 'cluster.apiServer.admissionControl'),
    ...typedParts(subject, 'KubeAdmissionControlConfig'),
  ].filter(({ value }) => value.name === 'PodSecurity');
}

export function portRangesOf(rule: JsonObject): [low: number, high: number][] {
  return itemsOf(at(rule, 'portSelector.ports')).flatMap((ports) => {
    const [low = NaN, high = low] = typeof ports === 'number' ? [ports] : (textOf(ports)?.split('-').map(Number) ?? []);
    return Number.isNaN(low + high) ? [] : [[low, high]];
  });
}
