import { succeed } from '../programs.js';

/**
 * Puts the pod `name` on a Machine's Node, under a PodDisruptionBudget of that name which lets it go nowhere. It gives a
 * function that deletes the budget. No kubelet or disruption controller runs here, so this writes what they would report.
 */
export function blockDrain(site, machineName, name = 'database') {
  const machine = site.list('machines').find(({ metadata }) => metadata.name === machineName);
  const labels = { app: name };
  const pod = {
    nodeName: machine.status.nodeRef.name,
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
