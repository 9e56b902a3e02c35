// What goes wrong inside a workload cluster. The test server stands for that cluster too.
import { succeed } from '../programs.js';

const nodeOf = (site, machineName) =>
  site.list('machines').find(({ metadata }) => metadata.name === machineName).status.nodeRef.name;

/** Makes a Machine's Node report that it is not Ready. It gives a function that lets the Node recover. */
export function failNode(site, machineName) {
  const path = `/api/v1/nodes/${nodeOf(site, machineName)}/status`;
  const { conditions } = site.call('GET', path).status;
  const failing = conditions.map((each) => (each.type === 'Ready' ? { ...each, status: 'False' } : each));
  site.call('PATCH', path, { status: { conditions: failing } });
  return () => site.call('PATCH', path, { status: { conditions } });
}

/**
 * Puts the pod `name` on a Machine's Node, under a PodDisruptionBudget of that name which lets it go nowhere. It gives a
 * function that deletes the budget. No kubelet or disruption controller runs here, so this writes what they would report.
 */
export function blockDrain(site, machineName, name = 'database') {
  const labels = { app: name };
  const pod = {
    nodeName: nodeOf(site, machineName),
    terminationGracePeriodSeconds: 0,
    containers: [{ name, image: 'none' }],
  };
  const budget = { minAvailable: 1, selector: { matchLabels: labels } };
  succeed(
    site.apply([
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } },
      { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels }, spec: pod },
      { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name }, spec: budget },
    ]),
  );
  const budgetPath = `/apis/policy/v1/namespaces/${site.name}/poddisruptionbudgets/${name}`;
  site.call('PATCH', `/api/v1/namespaces/${site.name}/pods/${name}/status`, {
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  site.call('PATCH', `${budgetPath}/status`, {
    status: { observedGeneration: 1, expectedPods: 1, desiredHealthy: 1, currentHealthy: 1, disruptionsAllowed: 0 },
  });
  return () => site.call('DELETE', budgetPath);
}
