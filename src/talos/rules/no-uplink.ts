import { getIn, type Json } from '../../lib/json.js';
import { DHCP_KINDS, LINK_KINDS } from '../schema/kinds.js';
import { isUnknown } from '../unknown.js';
import { at, documentsOf, itemsOf, textOf, type Found } from '../validation/lookup.js';
import type { TalosNode } from '../validation/node.js';
import { TALOS_MACHINED, type Rule } from '../validation/rule.js';
import { legacyLinks } from '../validation/sections.js';

function isDefaultRoute(route: Json): boolean {
  return textOf(at(route, 'destination') ?? (at(route, 'network') || '/0'))?.endsWith('/0') ?? true;
}

function hasUplink(node: TalosNode): boolean {
  const { config } = node;
  const [typed, legacy] = [documentsOf(config, ...LINK_KINDS, ...DHCP_KINDS), legacyLinks(node)];
  const described = new Set([...typed, ...legacy].map(({ name }) => textOf(name)));
  // A link that a selector or a run-time value names may be any.
  const isUp = (parent: Found): boolean =>
    isUnknown(parent) || described.has(undefined) || described.has(textOf(parent));
  // A tunnel needs another link to run over, and a VLAN needs its parent.
  const notUplinks = new Set(
    [
      ...documentsOf(config, 'WireguardConfig', 'DummyLinkConfig', 'VethConfig'),
      ...documentsOf(config, 'VLANConfig').filter(({ parent }) => !isUp(parent)),
    ].map(({ name }) => name),
  );
  const uplinks = typed.filter(({ name }) => !notUplinks.has(name));
  const links = [...uplinks, ...legacy.map(({ entry }) => entry)];
  return (
    documentsOf(uplinks, ...DHCP_KINDS).length > 0 ||
    links.some((link) => getIn(link, 'dhcp') || itemsOf(at(link, 'routes')).some(isDefaultRoute))
  );
}

export const noUplink: Rule = {
  id: 'no-uplink',
  code: 'default-dhcp-lost',
  meaning: 'A link document turns off default DHCP, and no link has DHCP or a default route.',
  fix: 'add a LinkConfig and a DHCPv4Config for the primary NIC. If the platform or a kernel argument supplies the address, ignore this.',
  source: `${TALOS_MACHINED}/controllers/network/operator_config.go`,
  since: 12,
  find: (node) => [
    documentsOf(node.config, ...LINK_KINDS).length > 0 &&
      !hasUplink(node) &&
      'has a link document, which turns off default DHCP on every NIC, and no NIC with DHCP or a default route of its own',
  ],
  examples: {
    fails: [
      {
        patches: [
          '{apiVersion: v1alpha1, kind: VLANConfig, name: e.5, parent: e, vlanID: 5}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e.5}',
        ],
      },
      '{apiVersion: v1alpha1, kind: WireguardConfig, name: w, privateKey: "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=", routes: [{gateway: 10.0.0.1}]}',
    ],
    passes: [
      {
        patches: [
          '{apiVersion: v1alpha1, kind: VLANConfig, name: e.5, parent: e, vlanID: 5}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e.5}',
          '{apiVersion: v1alpha1, kind: LinkConfig, name: e}',
        ],
      },
    ],
  },
};
