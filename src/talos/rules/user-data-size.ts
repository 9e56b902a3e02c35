import { walk } from '../../lib/json.js';
import { replacePlaceholders } from '../../lib/placeholder.js';
import { countNewlines } from '../../lib/text.js';
import type { Config } from '../config.js';
import { isUnknown } from '../unknown.js';
import type { Example, Rule } from '../validation/rule.js';

const LIMITS: readonly [kindPrefix: string, cloud: string, bytes: number][] = [
  ['AWSMachine', 'AWS', 16_384],
  ['HCloudMachine', 'Hetzner', 32_768],
  // 65,535 once in base64.
  ['OpenStackMachine', 'OpenStack', 49_151],
  ['AzureMachine', 'Azure', 65_535],
  ['DOMachine', 'DigitalOcean', 65_536],
  ['GCPMachine', 'Google Cloud', 262_144],
];

/** `least` counts only keys and values. `likely` adds Talos's indentation, and the usual size of what it generates. */
function sizeOf(config: Config): { least: number; likely: number } {
  let [least, more] = [0, 0];
  walk([...config], (value, path) => {
    const key = path.at(-1);
    const text = typeof value === 'object' ? '' : replacePlaceholders(String(value), () => '');
    least += Buffer.byteLength(text) + (typeof key === 'string' ? key.length + 2 : 0);
    more += (countNewlines(text) + 1) * Math.max(0, path.length - 2) * 4;
    if (isUnknown(value)) more += key === 'crt' || key === 'cert' ? 750 : key === 'key' ? 300 : 30;
  });
  return { least, likely: least + more };
}

const exampleOn = (infrastructure: string, bytes: number): Example => ({
  infrastructure,
  patches: [`cluster: {inlineManifests: [{name: a, contents: ${'a'.repeat(bytes)}}]}`],
});

export const userDataSize: Rule = {
  id: 'user-data-size',
  code: 'node-cannot-start',
  meaning: "The config is larger than the cloud's user data. No server is created.",
  fix: 'move large inline manifests to cluster.extraManifests, or install them from the cluster.',
  source: 'siderolabs/cluster-api-bootstrap-provider-talos, issue 196, and the limits that each cloud documents',
  find({ config, infrastructure }) {
    const limits = LIMITS.filter(([kind]) => infrastructure.some((each) => each.startsWith(kind)));
    if (limits.length === 0) return [];
    const { least, likely } = sizeOf(config);
    return limits.map(
      ([, cloud, bytes]) =>
        likely > bytes && {
          says: `is larger than the ${bytes} bytes of user data that ${cloud} takes`,
          // The AWS provider can be told to compress it.
          isDoubtful: least <= bytes || cloud === 'AWS',
        },
    );
  },
  examples: {
    fails: [exampleOn('HCloudMachineTemplate', 33_000), exampleOn('AWSMachineTemplate', 15_000)],
    passes: [exampleOn('HCloudMachineTemplate', 28_000), exampleOn('KubevirtMachineTemplate', 300_000)],
  },
};
