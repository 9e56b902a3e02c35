import { formatFindings } from '../../src/lib/format.js';
import { runRender } from '../../src/render/render.js';
import { readValues } from '../../src/lib/yaml/values.js';

export const GROUP = 'bootstrap.cluster.x-k8s.io';
export const ALL_KINDS = ['TalosConfigTemplate', '*MachineTemplate', 'KubeadmConfigTemplate'];

/** The hash of `template()` with its default spec. */
export const HASH = '436faf';

const namespaceLine = (namespace, indent) => (namespace ? `\n${' '.repeat(indent)}namespace: ${namespace}` : '');

export function template({ name = 'w', namespace, version = 'v1.11', metadata = '', spec = '' } = {}) {
  return `apiVersion: ${GROUP}/v1alpha3
kind: TalosConfigTemplate
metadata:
  name: ${name}${namespaceLine(namespace, 2)}${metadata && `\n  ${metadata}`}
spec:
  template:
    spec:
      generateType: worker
      talosVersion: ${version}
${spec.replace(/^(?=.)/gm, '      ')}`;
}

export function deployment({ name = 'w', ref = name, namespace, refNamespace } = {}) {
  return `apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: ${name}${namespaceLine(namespace, 2)}
spec:
  template:
    spec:
      bootstrap:
        configRef:
          apiVersion: ${GROUP}/v1alpha3
          kind: TalosConfigTemplate
          name: ${ref}${namespaceLine(refNamespace, 10)}
`;
}

/** With the fields that the real CRD requires. */
export const liveDeployment = (options) =>
  deployment(options).replace(
    'spec:\n  template:\n    spec:\n',
    'spec:\n  clusterName: c\n  selector: {}\n  template:\n    spec:\n      clusterName: c\n      infrastructureRef: {}\n',
  );

export function role(rules, { kind = 'Role', namespace, name = 'r' } = {}) {
  const entries = rules.map((rule) => `  - ${JSON.stringify(rule)}\n`).join('');
  return `apiVersion: rbac.authorization.k8s.io/v1\nkind: ${kind}\nmetadata:\n  name: ${name}${namespaceLine(namespace, 2)}\nrules:\n${entries}`;
}

export const stream = (...documents) => documents.map((document) => `---\n${document}`).join('');

export function attempt(input, options = {}) {
  const { report, output } = runRender(input, { outputOnly: true, ...options });
  return { ...report, codes: report.findings.map(({ code }) => code), text: output?.text };
}

/** A render that has to succeed, and to be left alone by a second pass. */
export function rendered(input, options = {}) {
  const result = attempt(input, options);
  if (result.text === undefined) throw new Error(formatFindings(result.findings));
  expect(attempt(result.text, options).text).toBe(result.text);
  return { ...result, objects: objectsOf(result.text), names: result.templates.map(({ name }) => name) };
}

export function refused(input, options = {}) {
  const result = attempt(input, options);
  expect(result.text).toBeUndefined();
  return result;
}

export const objectsOf = readValues;
export const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);
export const configRefs = (objects) =>
  ofKind(objects, 'MachineDeployment').map(({ spec }) => spec.template.spec.bootstrap.configRef.name);
