// Checked against k3s-io/cluster-api-k3s at 7ed944f (after v0.3.1): pkg/machinefilters/machine_filters.go,
// pkg/k3s/control_plane.go, and the webhook and conversions under controlplane/api/ and bootstrap/api/.
import { getIn, objectAt, setIn, stringAt, type Json, type JsonObject } from '../../lib/json.js';
import { CONTROL_PLANE_GROUP } from '../../lib/kube/groups.js';
import { HARMLESS_IN_CONTROL_PLANE, INFRASTRUCTURE_REFS } from '../control-plane-spec.js';
import type { PoolKind } from '../kind.js';
import { fixedStrategy } from '../rollout.js';
import { rolloutAfterOf, sizeOf } from '../settings.js';
import { timeAt } from '../state.js';

const SERVER = ['kthreesConfigSpec', 'serverConfig'];

/** One switch of v1beta1 converts to two more fields of v1beta2. */
function specOf(value: JsonObject): Json | undefined {
  const isOld = stringAt(value, 'apiVersion')?.endsWith('/v1beta1');
  if (!isOld || getIn(value.spec, ...SERVER, 'disableExternalCloudProvider') !== true) return value.spec;
  const server = { ...objectAt(value.spec, ...SERVER), cloudProviderName: '', disableCloudController: false };
  return setIn(objectAt(value.spec), SERVER, server);
}

export const kThreesControlPlane: PoolKind = {
  kind: 'KThreesControlPlane',
  group: CONTROL_PLANE_GROUP,
  plural: 'kthreescontrolplanes',
  category: 'control-plane',
  versionPath: ['spec', 'version'],
  read: ({ value }) => [
    {
      type: 'control-plane',
      spec: specOf(value),
      ...sizeOf(value),
      strategy: fixedStrategy(1),
      rolloutAfter: Math.max(rolloutAfterOf(value), timeAt(value, 'spec', 'upgradeAfter')),
    },
  ],
  templates: INFRASTRUCTURE_REFS,
  fields: {
    replace: ['version', 'kthreesConfigSpec'],
    harmless: [
      ...HARMLESS_IN_CONTROL_PLANE,
      ...['rolloutAfter', 'upgradeAfter', 'remediationStrategy'],
      // The comparison leaves it out.
      'kthreesConfigSpec.version',
    ],
    defaults: {
      'kthreesConfigSpec.serverConfig.cloudProviderName': 'external',
      'kthreesConfigSpec.serverConfig.disableCloudController': true,
    },
  },
  machines: 'machines',
};
