// Checked against Cluster API v1.14.0: controlplane/kubeadm/pkg/filters.go, and api/bootstrap/kubeadm/v1beta1/conversion.go.
// For the fields that v1beta2 lacks, against the webhook of v1.10.1.
import { getIn, listAt, setIn, stringAt, type Json } from '../../lib/json.js';
import { CONTROL_PLANE_GROUP } from '../../lib/kube/groups.js';
import { HARMLESS_IN_CONTROL_PLANE, INFRASTRUCTURE_REFS } from '../control-plane-spec.js';
import type { PoolKind } from '../kind.js';
import { strategyOf } from '../rollout.js';
import { rolloutAfterOf, sizeOf } from '../settings.js';
import { byName } from '../topology.js';

const CLUSTER = 'kubeadmConfigSpec.clusterConfiguration';
const INIT = 'kubeadmConfigSpec.initConfiguration';
const JOIN = 'kubeadmConfigSpec.joinConfiguration';
const HEALTH_TIMEOUT = 'timeouts.controlPlaneComponentHealthCheckSeconds';

const COMPONENTS = ['apiServer', 'controllerManager', 'scheduler', 'etcd.local'].map((part) => `${CLUSTER}.${part}`);
const VARIABLES = COMPONENTS.map((component) => `${component}.extraEnvs`.split('.'));
const ARGUMENTS = [
  ...COMPONENTS.map((component) => `${component}.extraArgs`),
  ...[INIT, JOIN].map((part) => `${part}.nodeRegistration.kubeletExtraArgs`),
].map((path) => path.split('.'));

/** The CRD has one default inside a list, which `defaults` cannot name. */
function withVariableDefaults(spec: Json): Json {
  return VARIABLES.flatMap((list) =>
    listAt(spec, ...list).map((_, index) => [...list, index, 'valueFrom', 'fileKeyRef']),
  )
    .filter((path) => getIn(spec, ...path) && getIn(spec, ...path, 'optional') === undefined)
    .reduce((result, path) => setIn(result, [...path, 'optional'], false), spec);
}

/** v1beta1's mapping of arguments converts to a list that is sorted by name. A list in another order is a change. */
function withArgumentsByName(spec: Json): Json {
  return ARGUMENTS.reduce((result, path) => {
    const list = listAt(spec, ...path);
    const names = list.map((argument) => stringAt(argument, 'name') ?? '');
    const isSorted = list.length > 0 && names.every((name, index) => (names[index - 1] ?? '') < name);
    return isSorted
      ? setIn(
          result,
          path,
          byName(list, (argument) => getIn(argument, 'value')),
        )
      : result;
  }, spec);
}

export const kubeadmControlPlane: PoolKind = {
  kind: 'KubeadmControlPlane',
  group: CONTROL_PLANE_GROUP,
  plural: 'kubeadmcontrolplanes',
  category: 'control-plane',
  versionPath: ['spec', 'version'],
  read: ({ value }) => [
    {
      type: 'control-plane',
      spec: withArgumentsByName(withVariableDefaults(value.spec ?? null)),
      ...sizeOf(value),
      strategy: strategyOf(value, 'rolloutStrategy', 'rollout.strategy'),
      rolloutAfter: rolloutAfterOf(value),
    },
  ],
  templates: INFRASTRUCTURE_REFS,
  fields: {
    replace: ['version', 'kubeadmConfigSpec'],
    mayReplace: [
      // Only the cluster's first machine is compared with it, if that still runs.
      INIT,
      // Only releases before 1.11 compare it.
      'kubeadmConfigSpec.useExperimentalRetryJoin',
      // It depends on when the certificates expire.
      'rollout.before',
    ],
    // The comparison leaves these out. CoreDNS is updated in the running cluster.
    update: [`${CLUSTER}.dns`],
    unapplied: [`${CLUSTER}.controlPlaneEndpoint`, `${JOIN}.discovery`],
    harmless: [
      ...HARMLESS_IN_CONTROL_PLANE,
      ...['rolloutStrategy', 'rollout.strategy', 'rolloutAfter', 'rollout.after'],
      ...['remediationStrategy', 'remediation'],
      // v1beta1 has one timeout for this and for `initConfiguration`, where it is compared.
      `${JOIN}.${HEALTH_TIMEOUT}`,
      // v1beta2 has dropped these, and before it they could not change.
      ...['networking', 'clusterName', 'kubernetesVersion'].map((key) => `${CLUSTER}.${key}`),
      ...[CLUSTER, INIT, JOIN].flatMap((part) => [`${part}.apiVersion`, `${part}.kind`]),
    ],
    moved: {
      rolloutBefore: 'rollout.before',
      [`${CLUSTER}.apiServer.timeoutForControlPlane`]: `${INIT}.${HEALTH_TIMEOUT}`,
      [`${JOIN}.discovery.timeout`]: `${JOIN}.timeouts.tlsBootstrapSeconds`,
    },
    defaults: {
      'kubeadmConfigSpec.format': 'cloud-config',
      [`${INIT}.nodeRegistration.imagePullPolicy`]: 'IfNotPresent',
      [`${JOIN}.nodeRegistration.imagePullPolicy`]: 'IfNotPresent',
    },
  },
  machines: 'machines',
};
