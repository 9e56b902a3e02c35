// The fields that control plane providers share, after Cluster API's contract for them.
import { UPDATED_ON_MACHINE } from './machine-spec.js';

/** From the newest layout to the oldest. */
export const INFRASTRUCTURE_REFS = [
  'machineTemplate.spec.infrastructureRef',
  'machineTemplate.infrastructureRef',
  'infrastructureTemplate',
  'infrastructureRef',
];

/** `replicas` has effects of its own. The providers that we know compare none of the rest. */
export const HARMLESS_IN_CONTROL_PLANE = [
  'replicas',
  'machineTemplate.metadata',
  ...UPDATED_ON_MACHINE.flatMap((field) => [`machineTemplate.${field}`, `machineTemplate.spec.${field}`]),
];
