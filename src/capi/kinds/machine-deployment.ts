// Checked against Cluster API v1.14.0: core/reconcilers/machinedeployment/, above all mdutil/util.go.
import { getIn } from '../../lib/json.js';
import { CORE_GROUP } from '../../lib/kube/groups.js';
import type { PoolKind } from '../kind.js';
import {
  HARMLESS_IN_MACHINE,
  MACHINE_TEMPLATES,
  REPLACES_MACHINE,
  WORKER_VERSION,
  workerSpec,
} from '../machine-spec.js';
import { strategyOf } from '../rollout.js';
import { rolloutAfterOf, sizeOf } from '../settings.js';

export const machineDeployment: PoolKind = {
  kind: 'MachineDeployment',
  group: CORE_GROUP,
  plural: 'machinedeployments',
  category: 'workers',
  versionPath: WORKER_VERSION,
  read: ({ value }) => [
    {
      type: 'deployment',
      spec: workerSpec(value),
      ...sizeOf(value),
      strategy: strategyOf(value, 'strategy', 'rollout.strategy'),
      rolloutAfter: rolloutAfterOf(value),
      isRolloutPaused: getIn(value, 'spec', 'paused') === true,
    },
  ],
  templates: MACHINE_TEMPLATES,
  fields: {
    replace: REPLACES_MACHINE,
    // Releases up to 1.10 compare more of a reference than its target, which is all that v1beta2 has.
    mayReplace: MACHINE_TEMPLATES.flatMap((path) =>
      ['resourceVersion', 'uid', 'fieldPath'].map((key) => `${path}.${key}`),
    ),
    harmless: [
      // `read` takes these as settings, which have effects of their own.
      ...['replicas', 'paused', 'strategy', 'rollout.strategy', 'rolloutAfter', 'rollout.after'],
      ...HARMLESS_IN_MACHINE,
      // It keeps the MachineSets that it owns, whether they match or not.
      'selector',
      'remediation',
      'progressDeadlineSeconds',
      'revisionHistoryLimit',
    ],
  },
  machines: 'machine-sets',
};
