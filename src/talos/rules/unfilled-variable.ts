import { VARIABLE } from '../validation/bad-values.js';
import { at, textOf } from '../validation/lookup.js';
import { TALOS_VALIDATION, UNFILLED_VARIABLE_FIX, type Rule } from '../validation/rule.js';

const FIELDS = [
  'machine.token',
  'machine.certSANs',
  'machine.install.disk',
  'machine.install.image',
  'machine.network.hostname',
  'machine.network.nameservers',
  'machine.kubelet.clusterDNS',
  'machine.time.servers',
  'cluster.token',
  'cluster.id',
  'cluster.secret',
  'cluster.apiServer.certSANs',
];

export const unfilledVariable: Rule = {
  id: 'unfilled-variable',
  code: 'node-cannot-start',
  meaning:
    'A `${VARIABLE}` stands in a disk, an image, a name or a token, where Talos does not validate it and nothing fills it.',
  fix: UNFILLED_VARIABLE_FIX,
  source: TALOS_VALIDATION,
  find: ({ legacy }) =>
    FIELDS.map(
      (path) =>
        [at(legacy, path)].flat().some((value) => VARIABLE.test(textOf(value) ?? '')) && {
          says: `has an unfilled variable in ${path}`,
          isDoubtful: true,
        },
    ),
  examples: {
    fails: ['machine: {install: {disk: "${DISK}"}}'],
    passes: ['machine: {env: {A: "${B}"}}'],
  },
};
