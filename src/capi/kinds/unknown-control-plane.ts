// Any control plane that has no file of its own. We rely only on the fields of Cluster API's contract for control planes,
// and cannot even tell whether it has machines: a managed one, such as AWSManagedControlPlane, shows none.
import { CONTROL_PLANE_GROUP } from '../../lib/kube/groups.js';
import { INFRASTRUCTURE_REFS } from '../control-plane-spec.js';
import type { PoolKind } from '../kind.js';
import { strategyOf } from '../rollout.js';
import { ANY_SIZE, sizeOf } from '../settings.js';

/** Nothing is known to be harmless, and even a new template or version only may replace its machines. */
export const unknownControlPlane: PoolKind = {
  kind: '*',
  group: CONTROL_PLANE_GROUP,
  plural: '*',
  category: 'control-plane',
  versionPath: ['spec', 'version'],
  read({ value }) {
    const { replicas } = sizeOf(value);
    // Only its surge is taken. Whether it honours OnDelete is not known.
    const strategy = { ...strategyOf(value, 'rolloutStrategy', 'rollout.strategy'), onDelete: false };
    return [
      {
        type: 'control-plane',
        spec: value.spec,
        replicas,
        range: replicas === undefined ? ANY_SIZE : undefined,
        strategy,
      },
    ];
  },
  templates: INFRASTRUCTURE_REFS,
  fields: { replace: [], harmless: [], defaults: {} },
  machines: 'unknown',
};
