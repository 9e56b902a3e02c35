import { stringify } from 'yaml';
import { chartOf, helmWithPlugin } from '../helm.js';
import { PROGRAMS, succeed, talosHash } from '../programs.js';

export const yamlOf = (...objects) =>
  objects
    .flat(Infinity)
    .map((object) => `---\n${stringify(object, { version: '1.1', aliasDuplicateObjects: false })}`)
    .join('');

/** A Helm release in a site. Each function takes the objects that its chart is to render. */
export function releaseIn(site, helmName) {
  const helm = helmWithPlugin(helmName, site.env);
  const env = { ...site.env, KUBECTL_BIN: PROGRAMS.kubectl, HELM_BIN: PROGRAMS[helmName] };
  const ask = (args, input = '') => {
    const result = talosHash([...args, '--format=json'], input, { env });
    if (!result.stdout) throw new Error(result.stderr);
    return { ...result, ...JSON.parse(result.stdout) };
  };
  const chart = (objects) => chartOf({ 'all.yaml': yamlOf(objects) });
  return {
    helm,
    chart,
    plan: (objects, ...args) => ask(['plan', ...args], yamlOf(objects)),
    status: (...args) => ask(['status', ...args]),
    deploy(objects, ...flags) {
      succeed(helm.hashed('upgrade', '--install', 'r', chart(objects), '--qps=500', '--burst-limit=1000', ...flags));
      return site.settle();
    },
  };
}

/** `{POOL: N}` for each pool that a report says will lose machines, as `site.mark()` counts them. */
export const lossesIn = ({ pools }) =>
  Object.fromEntries(
    pools.filter(({ machinesLost }) => machinesLost !== 0).map((pool) => [pool.name, pool.machinesLost]),
  );
