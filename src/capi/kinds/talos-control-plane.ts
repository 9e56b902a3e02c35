// Checked against siderolabs/cluster-api-control-plane-provider-talos v0.5.12 (v1alpha3), and its sidero-community fork
// at b1a089c (v1beta1): MachinesNeedingRollout in controllers/controlplane.go.
import { equal, getIn } from '../../lib/json.js';
import { CONTROL_PLANE_GROUP, CORE_GROUP } from '../../lib/kube/groups.js';
import { findReferences } from '../../lib/kube/references.js';
import { annotationOf, type Resource } from '../../lib/kube/resource.js';
import { HARMLESS_IN_CONTROL_PLANE, INFRASTRUCTURE_REFS } from '../control-plane-spec.js';
import type { PoolKind } from '../kind.js';
import { strategyOf } from '../rollout.js';
import { sizeOf } from '../settings.js';

export const talosControlPlane: PoolKind = {
  kind: 'TalosControlPlane',
  group: CONTROL_PLANE_GROUP,
  plural: 'taloscontrolplanes',
  category: 'control-plane',
  versionPath: ['spec', 'version'],
  read: ({ value }) => [
    { type: 'control-plane', spec: value.spec, ...sizeOf(value), strategy: strategyOf(value, 'rolloutStrategy') },
  ],
  templates: INFRASTRUCTURE_REFS,
  fields: {
    replace: ['version', 'controlPlaneConfig'],
    harmless: [
      ...HARMLESS_IN_CONTROL_PLANE,
      'rolloutStrategy',
      'machineNamingStrategy',
      // It serves only the first machine of a new cluster.
      'controlPlaneConfig.init',
      // The kind has no such fields, and the server drops or refuses them. Charts copy them from other kinds.
      'rolloutAfter',
      'rollout.after',
    ],
  },
  machines: 'machines',
  isOutdated(machine, { resource, uses: [template] }, find) {
    const named = (key: string): Resource | undefined => {
      const reference = findReferences(machine).find(({ path }) => path[0] === 'spec' && path.includes(key));
      return reference && find(reference);
    };
    const [config, host] = [named('configRef'), named('infrastructureRef')];
    const wanted = getIn(resource.value, 'spec', 'controlPlaneConfig', 'controlplane') ?? {};
    const clonedFrom = host && annotationOf(host.value, `${CORE_GROUP}/cloned-from-name`);
    const hasOldConfig = config !== undefined && !equal(config.value.spec ?? {}, wanted);
    return hasOldConfig || (clonedFrom !== undefined && clonedFrom !== template?.name);
  },
};
