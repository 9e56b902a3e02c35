import { REDACTED_BY_TALOS } from '../schema/formats.js';
import { at } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';

const FIELDS = [
  'machine.token',
  'machine.ca.key',
  'cluster.token',
  'cluster.secret',
  'cluster.ca.key',
  'cluster.etcd.ca.key',
];

export const redactedSecret: Rule = {
  id: 'redacted-secret',
  code: 'node-cannot-start',
  meaning: 'A token or a key is the row of stars that Talos prints in its place.',
  fix: 'leave the field out, so that the provider generates it, or copy the config with its secrets.',
  source: 'siderolabs/talos, Redact in pkg/machinery/config/types/v1alpha1',
  find: ({ legacy }) => FIELDS.map((path) => at(legacy, path) === REDACTED_BY_TALOS && `has stars for ${path}`),
  examples: {
    fails: [{ role: 'controlplane', patches: ['machine: {ca: {crt: AAAA, key: "******"}}'] }],
    passes: [{ role: 'controlplane', patches: ['machine: {ca: {crt: AAAA, key: AAAA}}'] }],
  },
};
