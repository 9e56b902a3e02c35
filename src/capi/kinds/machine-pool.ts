// Checked against Cluster API v1.14.0: core/reconcilers/machinepool/. It replaces no machine itself, and leaves every
// change to the infrastructure provider.
import { CORE_GROUP } from '../../lib/kube/groups.js';
import { annotationOf } from '../../lib/kube/resource.js';
import type { PoolKind } from '../kind.js';
import {
  HARMLESS_IN_MACHINE,
  MACHINE_TEMPLATES,
  REPLACES_MACHINE,
  WORKER_VERSION,
  workerSpec,
} from '../machine-spec.js';
import { ANY_SIZE, sizeOf } from '../settings.js';

export const machinePool: PoolKind = {
  kind: 'MachinePool',
  group: CORE_GROUP,
  plural: 'machinepools',
  category: 'workers',
  versionPath: WORKER_VERSION,
  read({ value }) {
    const isSizedByProvider = (annotationOf(value, `${CORE_GROUP}/replicas-managed-by`) ?? 'false') !== 'false';
    const size = isSizedByProvider ? { range: ANY_SIZE } : sizeOf(value);
    return [{ type: 'machine-pool', spec: workerSpec(value), ...size }];
  },
  templates: MACHINE_TEMPLATES,
  fields: {
    replace: REPLACES_MACHINE,
    mayReplace: ['failureDomains'],
    harmless: ['replicas', ...HARMLESS_IN_MACHINE, 'providerIDList'],
  },
  machines: 'provider',
};
