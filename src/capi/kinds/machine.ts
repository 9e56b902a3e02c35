// Checked against Cluster API v1.14.0: core/reconcilers/machine/, which never replaces a Machine.
import { CORE_GROUP } from '../../lib/kube/groups.js';
import { labelOf } from '../../lib/kube/resource.js';
import type { PoolKind } from '../kind.js';
import { HARMLESS_IN_MACHINE, MACHINE_TEMPLATES, machineSpec, REPLACES_MACHINE } from '../machine-spec.js';

/** A Machine that belongs to no other pool. It keeps what it booted with, so a `replace` field never reaches it. */
export const machine: PoolKind = {
  kind: 'Machine',
  group: CORE_GROUP,
  plural: 'machines',
  category: 'machine',
  versionPath: ['spec', 'version'],
  read: (resource) => [
    {
      type: 'machine',
      spec: machineSpec(resource.value.spec),
      isControlPlane: labelOf(resource, `${CORE_GROUP}/control-plane`) !== undefined,
      replicas: 1,
    },
  ],
  templates: MACHINE_TEMPLATES,
  fields: { replace: REPLACES_MACHINE, harmless: HARMLESS_IN_MACHINE },
  machines: 'itself',
};
