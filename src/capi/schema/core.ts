// The spec of each core kind in both API versions, with every field that a release from v1.10.1 to v1.14.0 has. Checked
// against their CRDs.
import { ANY, fields, type Fields } from './shape.js';

export const METADATA = fields('labels annotations');
/** v1beta1 names every object so. v1beta2 has `REFERENCE` for most, and `TEMPLATE_REFERENCE` in a class or a health check. */
export const OBJECT_REFERENCE = fields('apiVersion kind name namespace fieldPath resourceVersion uid');
export const REFERENCE = fields('apiGroup kind name');
const TEMPLATE_REFERENCE = fields('apiVersion kind name');
export const NAMING = fields('template');

const SELECTOR = fields('matchLabels', { matchExpressions: fields('key operator values') });
const GATES = fields('conditionType polarity');
const TAINTS = { taints: fields('key value effect propagation') };
const TIMEOUTS_1 = fields('nodeDrainTimeout nodeVolumeDetachTimeout nodeDeletionTimeout', TAINTS);
const DELETION = fields('nodeDrainTimeoutSeconds nodeVolumeDetachTimeoutSeconds nodeDeletionTimeoutSeconds');
const TIMEOUTS_2 = { deletion: DELETION, ...TAINTS };

/** What a Machine has in common with a control plane's `machineTemplate`. */
export const MACHINE_SETTINGS_1 = { ...TIMEOUTS_1, readinessGates: GATES };
export const MACHINE_SETTINGS_2 = { ...TIMEOUTS_2, readinessGates: GATES };

const machineWith = (reference: Fields, settings: Fields): Fields =>
  fields('clusterName version failureDomain providerID', {
    bootstrap: fields('dataSecretName', { configRef: reference }),
    infrastructureRef: reference,
    ...settings,
  });
const MACHINE_1 = machineWith(OBJECT_REFERENCE, MACHINE_SETTINGS_1);
const MACHINE_2 = machineWith(REFERENCE, fields('minReadySeconds', MACHINE_SETTINGS_2));

const POOL_1 = fields('clusterName replicas minReadySeconds', { template: { metadata: METADATA, spec: MACHINE_1 } });
const POOL_2 = fields('clusterName replicas', { template: { metadata: METADATA, spec: MACHINE_2 } });
const SET_1 = { ...POOL_1, selector: SELECTOR, machineNamingStrategy: NAMING };
const SET_2 = { ...POOL_2, selector: SELECTOR, machineNaming: NAMING, deletion: fields('order') };
const STRATEGY_1 = fields('type', {
  rollingUpdate: fields('maxSurge maxUnavailable deletePolicy'),
  remediation: fields('maxInFlight'),
});
const STRATEGY_2 = fields('type', { rollingUpdate: fields('maxSurge maxUnavailable') });

const HEALTH_CHECK_1 = fields('nodeStartupTimeout maxUnhealthy unhealthyRange', {
  unhealthyConditions: fields('type status timeout'),
  unhealthyMachineConditions: fields('type status timeout'),
  remediationTemplate: OBJECT_REFERENCE,
});
const REMEDIATION = {
  triggerIf: fields('unhealthyLessThanOrEqualTo unhealthyInRange'),
  templateRef: TEMPLATE_REFERENCE,
};
const HEALTH_CHECK_2 = {
  checks: fields('nodeStartupTimeoutSeconds', {
    unhealthyNodeConditions: fields('type status timeoutSeconds'),
    unhealthyMachineConditions: fields('type status timeoutSeconds'),
  }),
  remediation: REMEDIATION,
};
const WORKER_HEALTH_CHECK_2 = { ...HEALTH_CHECK_2, remediation: fields('maxInFlight', REMEDIATION) };

// What a class and a topology both say of a MachineDeployment and of a MachinePool.
const DEPLOYMENT_1 = fields('class failureDomain minReadySeconds', { ...MACHINE_SETTINGS_1, strategy: STRATEGY_1 });
const DEPLOYMENT_2 = fields('class failureDomain minReadySeconds', {
  ...MACHINE_SETTINGS_2,
  deletion: fields('order', DELETION),
});
const MACHINE_POOL = fields('class failureDomains minReadySeconds');

const clusterWith = (reference: Fields, topology: Fields): Fields =>
  fields('paused', {
    availabilityGates: GATES,
    clusterNetwork: fields('apiServerPort serviceDomain', {
      pods: fields('cidrBlocks'),
      services: fields('cidrBlocks'),
    }),
    controlPlaneEndpoint: fields('host port'),
    controlPlaneRef: reference,
    infrastructureRef: reference,
    topology,
  });
const entryWith = (variable: Fields): Fields =>
  fields('replicas', { metadata: METADATA, variables: { overrides: variable } });
const [VARIABLE_1, VARIABLE_2] = [fields('name value definitionFrom'), fields('name value')];
const ENTRY_SETTINGS_1 = { machineHealthCheck: fields('enable', HEALTH_CHECK_1), rollout: fields('after') };

const TOPOLOGY_1 = fields('class classNamespace version rolloutAfter', {
  variables: VARIABLE_1,
  controlPlane: { ...entryWith(VARIABLE_1), ...MACHINE_SETTINGS_1, ...ENTRY_SETTINGS_1 },
  workers: {
    machineDeployments: fields('name', { ...entryWith(VARIABLE_1), ...DEPLOYMENT_1, ...ENTRY_SETTINGS_1 }),
    machinePools: fields('name', { ...entryWith(VARIABLE_1), ...MACHINE_POOL, ...TIMEOUTS_1 }),
  },
});
const TOPOLOGY_2 = fields('version', {
  classRef: fields('name namespace'),
  variables: VARIABLE_2,
  controlPlane: {
    ...entryWith(VARIABLE_2),
    ...MACHINE_SETTINGS_2,
    healthCheck: fields('enabled', HEALTH_CHECK_2),
    rollout: fields('after'),
  },
  workers: {
    machineDeployments: fields('name', {
      ...entryWith(VARIABLE_2),
      ...DEPLOYMENT_2,
      healthCheck: fields('enabled', WORKER_HEALTH_CHECK_2),
      rollout: fields('after', { strategy: STRATEGY_2 }),
    }),
    machinePools: fields('name', { ...entryWith(VARIABLE_2), ...MACHINE_POOL, ...TIMEOUTS_2 }),
  },
});

const classWith = (extensions: string, variableMetadata: string): Fields =>
  fields('kubernetesVersions', {
    availabilityGates: GATES,
    upgrade: { external: fields('generateUpgradePlanExtension') },
    variables: fields('name required', { schema: { openAPIV3Schema: ANY }, [variableMetadata]: METADATA }),
    patches: fields('name description enabledIf', {
      external: fields(`discoverVariablesExtension settings ${extensions}`),
      definitions: {
        jsonPatches: fields('op path value', { valueFrom: fields('template variable') }),
        selector: fields('apiVersion kind', {
          matchResources: fields('controlPlane infrastructureCluster', {
            machineDeploymentClass: fields('names'),
            machinePoolClass: fields('names'),
          }),
        }),
      },
    }),
  });
const [NAMES_1, NAMES_2] = [{ ref: OBJECT_REFERENCE }, { templateRef: TEMPLATE_REFERENCE }];
const WORKER_CLASS_1 = {
  namingStrategy: NAMING,
  template: { metadata: METADATA, bootstrap: NAMES_1, infrastructure: NAMES_1 },
};
const WORKER_CLASS_2 = { naming: NAMING, metadata: METADATA, bootstrap: NAMES_2, infrastructure: NAMES_2 };

const CLASS_1 = {
  ...classWith('generateExtension validateExtension', 'metadata'),
  infrastructure: NAMES_1,
  infrastructureNamingStrategy: NAMING,
  controlPlane: {
    ...NAMES_1,
    ...MACHINE_SETTINGS_1,
    metadata: METADATA,
    machineInfrastructure: NAMES_1,
    machineHealthCheck: HEALTH_CHECK_1,
    namingStrategy: NAMING,
  },
  workers: {
    machineDeployments: { ...WORKER_CLASS_1, ...DEPLOYMENT_1, machineHealthCheck: HEALTH_CHECK_1 },
    machinePools: { ...WORKER_CLASS_1, ...MACHINE_POOL, ...TIMEOUTS_1 },
  },
};
const CLASS_2 = {
  ...classWith('generatePatchesExtension validateTopologyExtension', 'deprecatedV1Beta1Metadata'),
  infrastructure: { ...NAMES_2, naming: NAMING },
  controlPlane: {
    ...NAMES_2,
    ...MACHINE_SETTINGS_2,
    metadata: METADATA,
    machineInfrastructure: NAMES_2,
    healthCheck: HEALTH_CHECK_2,
    naming: NAMING,
  },
  workers: {
    machineDeployments: {
      ...WORKER_CLASS_2,
      ...DEPLOYMENT_2,
      healthCheck: WORKER_HEALTH_CHECK_2,
      rollout: { strategy: STRATEGY_2 },
    },
    machinePools: { ...WORKER_CLASS_2, ...MACHINE_POOL, ...TIMEOUTS_2 },
  },
};

export const CORE_SPECS = {
  Machine: { v1beta1: MACHINE_1, v1beta2: MACHINE_2 },
  MachineSet: { v1beta1: fields('deletePolicy', SET_1), v1beta2: SET_2 },
  MachineDeployment: {
    v1beta1: fields('paused rolloutAfter progressDeadlineSeconds revisionHistoryLimit', {
      ...SET_1,
      strategy: STRATEGY_1,
    }),
    v1beta2: fields('paused', {
      ...SET_2,
      rollout: fields('after', { strategy: STRATEGY_2 }),
      remediation: fields('maxInFlight'),
    }),
  },
  MachinePool: {
    v1beta1: fields('failureDomains providerIDList', POOL_1),
    v1beta2: fields('failureDomains providerIDList', POOL_2),
  },
  MachineHealthCheck: {
    v1beta1: fields('clusterName', { selector: SELECTOR, ...HEALTH_CHECK_1 }),
    v1beta2: fields('clusterName', { selector: SELECTOR, ...HEALTH_CHECK_2 }),
  },
  Cluster: { v1beta1: clusterWith(OBJECT_REFERENCE, TOPOLOGY_1), v1beta2: clusterWith(REFERENCE, TOPOLOGY_2) },
  ClusterClass: { v1beta1: CLASS_1, v1beta2: CLASS_2 },
};
