import fc from 'fast-check';
import { stringify } from 'yaml';
import { migrate } from '../../../src/talos/migrate/migrate.js';
import { refusalsOf } from './metal.js';
import { validPatches } from './valid-patches.js';

const some = (fields) => fc.record(fields, { requiredKeys: [] });
const one = (...values) => fc.constantFrom(...values);

const INTERFACES = [
  ...validPatches(12).flatMap(({ patch }) => patch.machine?.network?.interfaces ?? []),
  { deviceSelector: { hardwareAddr: 'aa:00:00:00:00:01' }, dhcp: true, vlans: [{ vlanId: 7, dhcp: true }] },
  { interface: 'bond1', bond: { deviceSelectors: [{ busPath: '0000:01:00.0' }], mode: 'active-backup' } },
  { interface: 'd0', dummy: true, addresses: ['fd00::1'] },
];

const patches = fc.record({
  machine: some({
    features: some({ stableHostname: fc.boolean(), rbac: fc.boolean() }),
    network: some({
      hostname: one('a', 'no', '', null),
      nameservers: fc.subarray(['1.1.1.1', 'fd00::53']),
      searchDomains: fc.subarray(['a.example']),
      disableSearchDomain: fc.boolean(),
      extraHostEntries: fc.array(fc.record({ ip: one('192.0.2.1', '192.0.2.2'), aliases: one(['a'], ['b', 'c']) }), {
        maxLength: 3,
      }),
      interfaces: fc.shuffledSubarray(INTERFACES, { maxLength: 3 }),
    }),
  }),
});

/** Of so many random patches, in block or flow style, those that are sound on Talos 1.11 and migrate whole. */
export function completeMigrations(seed, count) {
  return fc
    .sample(fc.tuple(patches, one('block', 'flow')), { seed, numRuns: count, unbiased: true })
    .map(([patch, collectionStyle]) => stringify(JSON.parse(JSON.stringify(patch)), { collectionStyle }))
    .filter((patch) => refusalsOf('controlplane', [patch], 'v1.11').length === 0)
    .map((patch) => migrate(patch, { allLinksNamed: true }))
    .filter(({ unmigrated }) => unmigrated.length === 0);
}
