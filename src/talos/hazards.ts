import { unique } from '../base/collections.js';
import { entriesAt, getIn, hasChildren, listAt, stringAt, stringsAt, type Json } from '../base/json.js';
import { hasPlaceholder } from '../base/placeholder.js';
import type { Config } from './config.js';
import { documentsOf, flawsWhere, interfacesOf, isWorker, legacyAt, type Flaw } from './conflicts.js';
import { DHCP_KINDS, LINK_KINDS, VIP_KINDS } from './kinds.js';

// What validates, boots, and still does not do what its author meant.

/** Every legacy interface and VLAN, by the name of its link. */
function legacyLinks(config: Config): { name: string | undefined; entry: Json }[] {
  return interfacesOf(config).flatMap((entry) => {
    const name = stringAt(entry, 'interface');
    const vlans = listAt(entry, 'vlans').map((vlan) => ({
      name: name && `${name}.${Number(getIn(vlan, 'vlanId'))}`,
      entry: vlan,
    }));
    return [{ name, entry }, ...vlans];
  });
}

function typedKindsFor(config: Config, link: string): string[] {
  const entries = legacyLinks(config).filter(({ name }) => name === link);
  if (entries.length === 0) return [];
  const vips = entries.some(({ entry }) => getIn(entry, 'vip')) ? documentsOf(config, ...VIP_KINDS) : [];
  const documents = [
    ...documentsOf(config, ...LINK_KINDS, ...DHCP_KINDS).filter(
      (document) => document.name === link || stringsAt(document, 'links').includes(link),
    ),
    ...vips.filter((vip) => vip.link === link),
  ];
  return unique(documents.flatMap((document) => stringAt(document, 'kind') ?? []));
}

export function splitLinks(finished: Config): Flaw[] {
  const names =
    finished.length < 2
      ? []
      : unique(legacyLinks(finished).flatMap(({ name }) => (name && !hasPlaceholder(name) ? name : [])));
  const flaws = names.map((name): Flaw => ({
    says: `describes the link ${name} in both machine.network.interfaces and ${typedKindsFor(finished, name).join(' and ')}, so an edit to one can silently lose`,
    fix: 'describe it in one place; talos-hash migrate translates the legacy form.',
    isIn: (config) => typedKindsFor(config, name).length > 0,
  }));
  return flawsWhere(finished, flaws);
}

function reachesOut(config: Config): boolean {
  const isDefaultRoute = (route: Json): boolean => {
    const destination = stringAt(route, 'destination') ?? stringAt(route, 'network') ?? '/0';
    return destination.endsWith('/0') || hasPlaceholder(destination);
  };
  const [typed, legacy] = [documentsOf(config, ...LINK_KINDS, ...DHCP_KINDS), legacyLinks(config)];
  const described = [...typed.map((link) => stringAt(link, 'name')), ...legacy.map(({ name }) => name)];
  // A link that a selector or a run-time value names may be any.
  const isUp = (parent: string | undefined): boolean =>
    hasPlaceholder(parent) || described.some((name) => name === undefined || name === parent || hasPlaceholder(name));
  // A tunnel needs another link to run over, and a VLAN needs its parent.
  const deadEnds = [
    ...documentsOf(config, 'WireguardConfig', 'DummyLinkConfig'),
    ...documentsOf(config, 'VLANConfig').filter((vlan) => !isUp(stringAt(vlan, 'parent'))),
  ].map(({ name }) => name);
  const uplinks = typed.filter(({ name }) => !deadEnds.includes(name));
  const links = [...uplinks, ...legacy.map(({ entry }) => entry)];
  return (
    documentsOf(uplinks, ...DHCP_KINDS).length > 0 ||
    links.some((link) => getIn(link, 'dhcp') || listAt(link, 'routes').some(isDefaultRoute))
  );
}

export const DEFAULT_DHCP_LOST: Flaw = {
  says: 'has a link document, which turns off default DHCP on every NIC, and no NIC with DHCP or a default route of its own',
  fix: 'add a LinkConfig and a DHCPv4Config for the primary NIC. If the platform or a kernel argument supplies the address, ignore this.',
  isIn: (config) => documentsOf(config, ...LINK_KINDS).length > 0 && !reachesOut(config),
};

export const WORKER_TAINTS: Flaw = {
  says: 'sets machine.nodeTaints on a worker, whose kubelet may not set them; its labels are refused with them',
  fix: "use machine.kubelet.extraConfig.registerWithTaints, or the MachineDeployment's taints.",
  isIn: (config) => isWorker(config) && hasChildren(legacyAt(config, 'machine', 'nodeTaints')),
};

export const RESTRICTED_LABELS: Flaw = {
  says: 'sets a node-role or node-restriction label on a worker, whose kubelet may not set it; its other labels are refused with it',
  fix: "put it in the MachineDeployment's spec.template.metadata.labels, from where Cluster API sets it with no roll.",
  isIn: (config) =>
    isWorker(config) &&
    entriesAt(legacyAt(config, 'machine', 'nodeLabels')).some(([key]) =>
      /(^|\.)node-(role|restriction)\.kubernetes\.io\//.test(key),
    ),
};
