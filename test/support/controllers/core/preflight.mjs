// Cluster API's checks before a MachineSet creates a Machine. They never hold back an edit or a deletion.
import { clusterOf, compareVersions, controlPlaneOf, numbersOf } from '../objects.mjs';

const SKIP = 'machineset.cluster.x-k8s.io/skip-preflight-checks';

function instability({ kind, metadata: { namespace, name }, spec, status }) {
  if (!status?.version) return `${kind} ${namespace}/${name} is provisioning`;
  return compareVersions(spec.version, status.version) > 0 && `${kind} ${namespace}/${name} is upgrading`;
}

function skew(controlPlane, version) {
  if (!version) return false;
  const [own, theirs] = [version, controlPlane.spec.version].map(numbersOf);
  const says =
    `MachineSet version (${own.join('.')}) and ControlPlane version (${theirs.join('.')}) ` +
    'do not conform to the kubernetes version skew policy as MachineSet version is';
  if (own[1] > theirs[1]) return `${says} higher than ControlPlane version`;
  return own[1] < theirs[1] - 3 && `${says} more than 3 minor versions older than the ControlPlane version`;
}

/** The message of each check that the set fails. */
export function failedPreflightChecks(store, set) {
  const controlPlane = controlPlaneOf(store, clusterOf(store, set));
  if (!controlPlane?.spec?.version) return [];
  const skipped = (set.metadata.annotations?.[SKIP] ?? '').split(',').map((name) => name.trim());
  const failures = {
    ControlPlaneIsStable: instability(controlPlane),
    KubernetesVersionSkew: skew(controlPlane, set.spec.template.spec.version),
  };
  return Object.entries(failures)
    .filter(([check, failure]) => failure && !skipped.includes(check) && !skipped.includes('All'))
    .map(([check, failure]) => `${failure} ("${check}" preflight check failed)`);
}
