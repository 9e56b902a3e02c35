// Cluster API's controllers for a test server that already has Cluster API's kinds.
//
//   node main.mjs --kubeconfig FILE --journal FILE [--name NAME] [--layout v1beta1] [--manager FILE --config FOLDER]
//                 [--bootstrap-manager FILE --bootstrap-config FOLDER]
//                 [--control-plane-manager FILE --control-plane-config FOLDER]
//
// It serves the namespaces labelled stand-in.test/served-by=NAME, and prints "ready" once it does. With --manager,
// that program takes the place of core/. A parent that forks it gets "ready" as a message too, and may send
// `{id, settle: NAMESPACE}`, which is answered with `{id}`.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connect, pathOf } from '../servers/api.mjs';
import { serveDefaults } from './core/defaults.mjs';
import { CORE_CONTROLLERS } from './core/reconcile.mjs';
import { journalIn } from './journal.mjs';
import { installProviderKinds, watchedTypes } from './kinds.mjs';
import { Loop, SERVED_BY } from './loop.mjs';
import { startManager } from './manager.mjs';
import { probeBootstrapProvider, startBootstrapProvider, startProvider } from './provider.mjs';
import { PROVIDER_CONTROLLERS } from './providers/reconcile.mjs';
import { reconcileTalosApi } from './providers/talos-api.mjs';

const FLAGS = [
  'kubeconfig',
  'journal',
  'name',
  'layout',
  ...['', 'bootstrap-', 'control-plane-'].flatMap((role) => [`${role}manager`, `${role}config`]),
];
const { values } = parseArgs({ options: Object.fromEntries(FLAGS.map((flag) => [flag, { type: 'string' }])) });
const { kubeconfig, journal, name = 'stand-in', layout = 'v1beta1', manager } = values;
const isReal = manager !== undefined;
const realProvider = (role) =>
  values[`${role}-manager`] && { kubeconfig, manager: values[`${role}-manager`], config: values[`${role}-config`] };
const [bootstrap, controlPlane] = ['bootstrap', 'control-plane'].map(realProvider);
for (const signal of ['SIGTERM', 'SIGINT', 'disconnect']) process.on(signal, () => process.exit());

async function eventually(attempt) {
  for (const deadline = Date.now() + 120_000; ; await sleep(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The API server learns of a webhook a moment after it is stored. */
async function awaitWebhooks(api, types) {
  await api.put({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: { [SERVED_BY]: name } } });
  const infrastructureRef = { apiGroup: types.MetalMachine.split('/')[0], kind: 'MetalMachineTemplate', name };
  const machine = { clusterName: name, bootstrap: { dataSecretName: name }, infrastructureRef };
  const controlPlaneConfig = { controlplane: { generateType: 'controlplane' } };
  const specs = {
    MachineDeployment: { clusterName: name, selector: {}, template: { spec: machine } },
    TalosControlPlane: { version: 'v1.34.1', infrastructureTemplate: { name }, controlPlaneConfig },
  };
  for (const [kind, spec] of Object.entries(specs)) {
    const type = { apiVersion: types[kind], kind };
    const path = `${pathOf({ ...type, metadata: { namespace: name } })}?dryRun=All`;
    await eventually(async () => {
      const answer = await api.call('POST', path, { ...type, metadata: { name }, spec });
      if (answer.spec.replicas !== 1) throw new Error(`no webhook fills in the defaults of a ${kind}`);
    });
  }
}

const api = connect(kubeconfig);
const types = watchedTypes(isReal ? 'v1beta2' : layout);
await installProviderKinds(api, isReal);
if (isReal) await startManager(api, { ...values, layout: bootstrap || controlPlane ? 'v1beta1' : layout });
const defaulted = ['TalosControlPlane', ...(isReal ? [] : ['MachineDeployment', 'MachinePool'])];
if (!controlPlane) await serveDefaults(api, defaulted, name, { [SERVED_BY]: name });
for (const [kind, apiVersion] of Object.entries(types))
  await eventually(() => api.call('GET', `${pathOf({ apiVersion, kind })}?limit=1`));
if (controlPlane) await startProvider(api, 'control-plane', controlPlane);
await awaitWebhooks(api, types);
if (bootstrap) {
  await startBootstrapProvider(api, bootstrap);
  await eventually(() => probeBootstrapProvider(api));
}

const realByKind = { TalosConfig: bootstrap, TalosControlPlane: controlPlane };
const standIns = PROVIDER_CONTROLLERS.filter(([kind]) => !realByKind[kind]);
if (controlPlane) standIns.push(['Cluster', reconcileTalosApi]);
const controllers = [...standIns, ...(isReal ? [] : CORE_CONTROLLERS)];
const loop = new Loop(api, types, {
  name,
  controllers,
  isReal,
  isControlPlaneReal: Boolean(controlPlane),
  record: journalIn(journal),
});
await loop.start();
process.on('message', ({ id, settle }) => loop.settle(settle).then(() => process.send({ id })));
console.log('ready');
process.send?.({ id: 'ready' });
