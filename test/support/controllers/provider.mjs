// Sidero's real providers, which run beside Cluster API's real manager.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathOf } from '../servers/api.mjs';
import { documentsIn, runManager, webhooksOf } from './manager.mjs';
import { CORE } from './objects.mjs';

/** Each CRD with its stored version alone, so that none needs converting, and the label by which Cluster API knows it. */
function definitionsOf(config) {
  const bases = join(config, 'crd/bases');
  return readdirSync(bases)
    .flatMap((name) => documentsIn(join(bases, name)))
    .map(({ metadata, spec, ...type }) => {
      const stored = spec.versions.find(({ storage }) => storage);
      const labels = { [`${CORE}/v1beta1`]: stored.name };
      return { ...type, metadata: { ...metadata, labels }, spec: { ...spec, versions: [stored] } };
    });
}

/** Installs a provider's CRDs and webhooks from its `config` folder, and starts it. It reads Cluster API's v1beta1. */
export function startProvider(api, name, { kubeconfig, manager, config }) {
  const manifestsOf = (clientConfig) => [
    ...definitionsOf(config),
    // Every project that kubebuilder made gives its webhook configurations the same names.
    ...webhooksOf(config, clientConfig).map((each) => ({
      ...each,
      metadata: { name: `${name}-${each.metadata.name}` },
    })),
  ];
  return runManager(api, { kubeconfig, manager, manifestsOf });
}

/** Starts the bootstrap provider, whose webhook takes the place of the test server's immutability policy. */
export async function startBootstrapProvider(api, program) {
  await startProvider(api, 'bootstrap', program);
  await api.call('DELETE', '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/immutable');
}

/** Fails until the bootstrap provider's webhook answers. */
export async function probeBootstrapProvider(api) {
  const type = { apiVersion: `bootstrap.${CORE}/v1alpha3`, kind: 'TalosConfig' };
  const spec = { generateType: 'worker', hostname: { source: 'Nowhere' } };
  const path = `${pathOf({ ...type, metadata: { namespace: 'default' } })}?dryRun=All`;
  const answer = await api.call('POST', path, { ...type, metadata: { name: 'probe' }, spec }).catch(String);
  if (!/admission webhook.*valid values are/.test(answer))
    throw new Error(`the bootstrap provider's webhook does not answer: ${answer}`);
}
