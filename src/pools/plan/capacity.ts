import { entriesAt, formatPath, getIn, stringAt, type JsonObject } from '../../base/json.js';
import { plural } from '../../base/text.js';
import { deadlocks, rolloutOf, unavailableFor } from '../../capi/rollout.js';
import type { Problem } from '../../findings/finding.js';
import { describe } from '../../kube/identity.js';
import type { Resource } from '../../kube/resource.js';
import { readSelector, selects } from '../../kube/selector.js';

/** As written; undefined when the check is off. */
function startupTimeout({ value }: Resource): string | undefined {
  const seconds = getIn(value, 'spec', 'checks', 'nodeStartupTimeoutSeconds');
  const timeout =
    typeof seconds === 'number' ? `${seconds}s` : (stringAt(value, 'spec', 'nodeStartupTimeout') ?? '10m');
  return /[1-9]/.test(timeout) && getIn(value, 'spec', 'nodeStartupTimeout') !== 0 ? timeout : undefined;
}

function watches(check: Resource, { name = '', namespace, value }: Resource): boolean {
  const cluster = stringAt(value, 'spec', 'clusterName') ?? '';
  const added = { 'cluster.x-k8s.io/deployment-name': name, 'cluster.x-k8s.io/cluster-name': cluster };
  const machine: JsonObject = {
    metadata: {
      labels: { ...Object.fromEntries(entriesAt(value, 'spec', 'template', 'metadata', 'labels')), ...added },
    },
  };
  const selector = readSelector(getIn(check.value, 'spec', 'selector') ?? null);
  return (
    check.namespace === namespace &&
    stringAt(check.value, 'spec', 'clusterName') === cluster &&
    selector !== undefined &&
    selects(selector, machine)
  );
}

/** What can go wrong when a MachineDeployment rolls and at most `capacity` of its machines can run at once. */
export function capacityProblems(
  deployment: Resource,
  liveReplicas: number,
  capacity: number | undefined,
  healthChecks: readonly Resource[],
): Problem[] {
  const rollout = rolloutOf(deployment.value, liveReplicas);
  const { replicas, maxSurge, maxUnavailable, onDelete, path } = rollout;
  if (onDelete || replicas === 0) return [];
  const room = capacity ?? replicas;
  const when =
    capacity === undefined
      ? `if there is no room beyond its ${plural(replicas, 'machine')}`
      : `with room for ${plural(capacity, 'machine')}`;
  const orCapacity = capacity === undefined ? ` If there is room, pass --capacity ${deployment.name}=N.` : '';
  const setting = formatPath([...path, 'rollingUpdate']);
  const queued = replicas + maxSurge - room;
  if (queued <= 0) return [];

  const strategy: Problem = deadlocks(rollout, room)
    ? {
        code: 'roll-deadlock',
        resource: deployment,
        path,
        says: `deadlocks ${when}: an old one goes only when more than ${replicas} - ${maxUnavailable} = ${replicas - maxUnavailable} are available`,
        fix: `set maxUnavailable: ${unavailableFor(rollout, room)} and maxSurge: 0 in ${setting}.${orCapacity}`,
      }
    : {
        code: 'roll-overprovision',
        resource: deployment,
        path,
        says: `asks for ${replicas} + ${maxSurge} machines during a roll, so ${queued} would queue ${when}`,
        fix: `${room < replicas ? `lower replicas to ${room}, and ` : ''}set maxSurge: ${Math.max(0, room - replicas)} in ${setting}.${orCapacity}`,
      };
  const remediations = healthChecks
    .filter((check) => startupTimeout(check) !== undefined && watches(check, deployment))
    .map((check): Problem => ({
      code: 'startup-timeout',
      resource: check,
      path: ['spec'],
      says: `would remediate a machine of ${describe(deployment)} that merely queues for ${startupTimeout(check)}, ${when}`,
      fix: `set maxSurge: 0 on the pool, or raise the node startup timeout above the length of a roll; 0 turns it off.${orCapacity}`,
    }));
  return [strategy, ...remediations];
}
