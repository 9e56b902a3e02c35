const machineTemplate = (name) => ({ kind: 'MetalMachineTemplate', name });
const INFRASTRUCTURE = 'infrastructure.cluster.x-k8s.io';

/** The control plane `cp` of any kind, with three machines. A field of `spec` that is undefined is left out. */
export function controlPlaneOf(kind, spec = {}, layout = 'v1beta1') {
  const template =
    layout === 'v1beta1'
      ? { infrastructureRef: { apiVersion: `${INFRASTRUCTURE}/v1alpha3`, ...machineTemplate('cp') } }
      : { spec: { infrastructureRef: { apiGroup: INFRASTRUCTURE, ...machineTemplate('cp') } } };
  const whole = { replicas: 3, version: 'v1.34.1', machineTemplate: template, ...spec };
  const apiVersion = `controlplane.cluster.x-k8s.io/${layout}`;
  return JSON.parse(JSON.stringify({ apiVersion, kind, metadata: { name: 'cp' }, spec: whole }));
}

/** What a managed control plane leaves out. */
export const MANAGED = { replicas: undefined, machineTemplate: undefined };

/** `{a: {b: value}}` for the path `a.b`. */
export const at = (path, value) => path.split('.').reduceRight((inner, key) => ({ [key]: inner }), value);
