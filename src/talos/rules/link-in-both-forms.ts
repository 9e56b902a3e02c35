import { shownText } from '../../lib/secrets/show.js';
import { groupBy, unique } from '../../lib/collections.js';
import type { JsonObject } from '../../lib/json.js';
import { headerOf } from '../schema/documents.js';
import { DHCP_KINDS, LINK_KINDS, VIP_KINDS } from '../schema/kinds.js';
import { at, documentsOf, itemsOf, textOf, textsOf } from '../validation/lookup.js';
import { TALOS_MACHINED, type Rule } from '../validation/rule.js';
import { legacyLinks } from '../validation/sections.js';

function linksOf({ kind, name, link, links }: JsonObject): string[] {
  return textsOf(VIP_KINDS.includes(kind as string) ? [link ?? null] : [name ?? null, ...itemsOf(links)]).filter(
    Boolean,
  );
}

export const linkInBothForms: Rule = {
  id: 'link-in-both-forms',
  code: 'split-link',
  meaning: 'A link is described in both `machine.network.interfaces` and a typed document.',
  fix: 'describe it in one place; talos-hash migrate translates the legacy form.',
  source: `${TALOS_MACHINED}/controllers/network/link_config.go`,
  since: 12,
  find(node) {
    const { config } = node;
    const documents = documentsOf(config, ...LINK_KINDS, ...DHCP_KINDS, ...VIP_KINDS);
    if (documents.length === 0) return [];
    const byLink = groupBy(
      documents.flatMap((document) => linksOf(document).map((link) => ({ link, kind: headerOf(document, 'kind') }))),
      ({ link }) => link,
    );
    return [...groupBy(legacyLinks(node), ({ name }) => textOf(name))].map(([name, entries]) => {
      const hasVip = entries.some(({ entry }) => at(entry, 'vip'));
      const kinds = unique(
        (byLink.get(name ?? '') ?? []).map(({ kind }) => kind).filter((kind) => hasVip || !VIP_KINDS.includes(kind)),
      );
      return (
        kinds.length > 0 &&
        `describes the link ${shownText(['link'], name ?? '')} in both machine.network.interfaces and ${kinds.join(' and ')}, so an edit to one can silently lose`
      );
    });
  },
  examples: {
    fails: [
      {
        patches: [
          'machine: {network: {interfaces: [{interface: enx78e7d1ea46da, vlans: [{vlanId: 5, dhcp: true}]}]}}',
          '{apiVersion: v1alpha1, kind: VLANConfig, name: enx7f8ca75.5, vlanID: 5, parent: enx78e7d1ea46da}',
        ],
      },
      {
        patches: [
          'machine: {network: {interfaces: [{interface: e, mtu: 1500}]}}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e}',
        ],
      },
      {
        patches: [
          'machine: {network: {interfaces: [{interface: f, dhcp: true}]}}',
          '{apiVersion: v1alpha1, kind: BondConfig, name: e, links: [f], bondMode: broadcast}',
        ],
      },
    ],
    passes: [
      {
        patches: [
          'machine: {network: {interfaces: [{interface: f, mtu: 1500}]}}',
          '{apiVersion: v1alpha1, kind: DHCPv4Config, name: e}',
        ],
      },
    ],
  },
};
