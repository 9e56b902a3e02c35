import { readFileSync } from 'node:fs';

const BOOTSTRAP = 'bootstrap.cluster.x-k8s.io';
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');

/** The annotation makes kustomize hash the name. */
const template = (name, more = '') => `---
apiVersion: ${BOOTSTRAP}/v1alpha3
kind: TalosConfigTemplate
metadata:
  name: ${name}
  annotations:
    internal.config.kubernetes.io/needsHashSuffix: enabled
spec:
  template:
    spec:
      generateType: worker
      talosVersion: v1.11
      strategicPatches:
        - |
          machine:
            install:
              disk: /dev/sda
            nodeLabels:
              example.com/pool: ${name}
${more}`;

const machineTemplate = (name) => `---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata:
  name: ${name}
spec:
  template:
    spec:
      instanceType: u1.large
`;

const deployment = (name) => `---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: ${name}
spec:
  clusterName: demo
  replicas: 3
  template:
    spec:
      clusterName: demo
      version: v1.34.1
      bootstrap:
        configRef:
          apiVersion: ${BOOTSTRAP}/v1alpha3
          kind: TalosConfigTemplate
          name: ${name}
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: KubevirtMachineTemplate
        name: ${name}
`;

const role = (name) => `---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ${name}
rules:
  - apiGroups: [${BOOTSTRAP}]
    resources: [talosconfigtemplates]
    resourceNames: [${name}]
    verbs: [get]
`;

const pool = (name, more) => template(name, more) + machineTemplate(name) + deployment(name) + role(name);

export const pools = (count) => repeat(count, (index) => pool(`pool-${index}`));

/** With half the objects, and no Role to search, these cost kustomize far less. */
export const lightPools = (count) => repeat(count, (index) => template(`pool-${index}`) + deployment(`pool-${index}`));

const patchEntry = (patch) => `        - '${JSON.stringify(patch)}'\n`;

/** One template with many strategic patches, each of which adds to a list and to a mapping of the config. */
export function strategicPatches(count) {
  const patch = (index) => `        - |
          machine:
            certSANs: [host-${index}.example]
            sysctls:
              net.example.setting${index}: "1"
`;
  return pool('pool-0', repeat(count, patch));
}

/** One template whose patches are JSON and strategic by turns. Each adds to the same list. */
export function alternatingPatches(count) {
  const patch = (index) => {
    const host = `host-${index}.example`;
    return index % 2 === 0
      ? { machine: { certSANs: [host] } }
      : [{ op: 'add', path: '/machine/certSANs/-', value: host }];
  };
  return pool(
    'pool-0',
    repeat(count, (index) => patchEntry(patch(index))),
  );
}

/** One template whose patches add network interfaces. After the first half, every other patch deletes one. */
export function listDeletions(count) {
  const patch = (index) => {
    const deletes = index >= count / 2 && index % 2 === 0;
    const item = deletes
      ? { interface: `eth${index - count / 2}`, $patch: 'delete' }
      : { interface: `eth${index}`, dhcp: true };
    return { machine: { network: { interfaces: [item] } } };
  };
  return pool(
    'pool-0',
    repeat(count, (index) => patchEntry(patch(index))),
  );
}

/** About 100 kB each. They name our kind and group, as Cluster API's own do, so no plain search rules them out. */
function definition(index) {
  const property = (number) => `              field${number}:
                description: |-
                  May refer to a TalosConfigTemplate, by kind and name.
                type: string
`;
  return `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things${index}.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          spec:
            properties:
${repeat(630, property)}`;
}

export const amongDefinitions = (megabytes) => repeat(megabytes * 10, definition) + pools(3);

/** Many small objects, which is what costs the hash most, that fill one list and one mapping of the config. */
export function largeSpec(kilobytes) {
  const patches = (index) => {
    const host = `host-${String(index).padStart(6, '0')}.example`;
    return `        - {op: add, path: /machine/certSANs/-, value: ${host}}
        - {op: add, path: /machine/sysctls/${host}, value: x}\n`;
  };
  const first = '      configPatches:\n        - {op: add, path: /machine/sysctls, value: {}}\n';
  return pool('pool-0', first + repeat(Math.round((kilobytes * 1000) / patches(0).length), patches));
}

/** A pool whose template a Job creates, among enough other objects of a chart to make 20 kB. */
export function jobPool() {
  const pool = readFileSync(new URL('../../test/fixtures/job-pool.yaml', import.meta.url), 'utf8');
  const sysctls = repeat(60, (index) => `                          net.example.setting${index}: "1"\n`);
  const service = (index) => `---
apiVersion: v1
kind: Service
metadata:
  name: service-${index}
  labels:
    app.kubernetes.io/name: edge
    app.kubernetes.io/managed-by: Helm
spec:
  selector:
    app.kubernetes.io/name: edge
  ports:
    - {name: https, port: 6443}
`;
  return (
    pool.replace(/^ +env:\n +NOTE/m, (text) => `                        sysctls:\n${sysctls}${text}`) +
    repeat(50, service)
  );
}

export const KUSTOMIZATION = {
  'kustomization.yaml': 'resources: [input.yaml]\nconfigurations: [references.yaml]\n',
  'references.yaml': `nameReference:
  - kind: TalosConfigTemplate
    fieldSpecs:
      - {kind: MachineDeployment, path: spec/template/spec/bootstrap/configRef/name}
      - {kind: Role, path: rules/resourceNames}
`,
};
