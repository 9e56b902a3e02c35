import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { pluralOf } from '../../servers/api.mjs';
import { CORE, isV1beta1 } from '../objects.mjs';

const withV = (version) => (version && !version.startsWith('v') ? `v${version}` : version);

/** An autoscaler's pool keeps its size, within its bounds. Any other has one machine. */
function defaultReplicas({ metadata: { annotations = {} } }, old) {
  const [min, max] = ['min', 'max'].map((end) => annotations[`${CORE}/cluster-api-autoscaler-node-group-${end}-size`]);
  return min === undefined || max === undefined
    ? 1
    : Math.min(Number(max), Math.max(Number(min), old?.spec.replicas ?? 0));
}

function specWithDefaults(object, old) {
  const { kind, spec = {} } = object;
  spec.replicas ??= defaultReplicas(object, old);
  const machineSpec = spec.template?.spec ?? spec;
  machineSpec.version = withV(machineSpec.version);
  if (kind === 'MachineDeployment') {
    const strategy = ((isV1beta1(object) ? spec : (spec.rollout ??= {})).strategy ??= {});
    strategy.type ??= 'RollingUpdate';
    if (strategy.type === 'RollingUpdate')
      strategy.rollingUpdate = { maxSurge: 1, maxUnavailable: 0, ...strategy.rollingUpdate };
  }
  return spec;
}

/** The API server's own certificate is for 127.0.0.1, so a webhook there can use it too. */
export const keyFileOf = ({ authorityFile }) => authorityFile.replace(/\.crt$/, '.key');

/** Serves the defaults of `kinds` as an admission webhook, in the namespaces that have `labels`. */
export async function serveDefaults(api, kinds, name, labels) {
  const server = createServer(
    { cert: api.authority, key: readFileSync(keyFileOf(api)) },
    async (incoming, outgoing) => {
      const { apiVersion, kind, request } = await json(incoming);
      const operations = [{ op: 'add', path: '/spec', value: specWithDefaults(request.object, request.oldObject) }];
      const patch = Buffer.from(JSON.stringify(operations)).toString('base64');
      const response = { uid: request.uid, allowed: true, patchType: 'JSONPatch', patch };
      outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response }));
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const rule = {
    apiGroups: ['*'],
    apiVersions: ['*'],
    operations: ['CREATE', 'UPDATE'],
    resources: kinds.map(pluralOf),
  };
  return api.put({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name },
    webhooks: [
      {
        name: 'defaults.stand-in.test',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        namespaceSelector: { matchLabels: labels },
        rules: [rule],
        clientConfig: {
          url: `https://127.0.0.1:${server.address().port}/`,
          caBundle: api.authority.toString('base64'),
        },
      },
    ],
  });
}
