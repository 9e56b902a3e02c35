// The fields that control plane providers share, after Cluster API's contract for them.

/** From the newest layout to the oldest. */
export const INFRASTRUCTURE_REFS = [
  'machineTemplate.spec.infrastructureRef',
  'machineTemplate.infrastructureRef',
  'infrastructureTemplate',
  'infrastructureRef',
];

/** `replicas` has effects of its own. The rest of a `machineTemplate` is in machine-settings.ts. */
export const HARMLESS_IN_CONTROL_PLANE = ['replicas'];
