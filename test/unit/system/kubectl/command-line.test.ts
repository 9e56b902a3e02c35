import { resolve } from 'node:path';
import { commandLineFor } from '../../../../src/system/kubectl/command-line.js';

const CONNECTION = { kubeconfig: undefined, context: 'prod', overrides: {} };

function lineOf(program, connection = {}, env = {}) {
  const replaced = jest.replaceProperty(process, 'env', env);
  const line = commandLineFor({ ...CONNECTION, ...connection })(program, ['do'], 'a');
  replaced.restore();
  return line;
}

test('each program gets the namespace, context and kubeconfig in its own flags', () => {
  expect(['helm', 'kubectl', 'talos-hash'].map((program) => lineOf(program, { kubeconfig: '/k' }))).toEqual([
    'helm do -n a --kube-context prod --kubeconfig /k',
    'kubectl do -n a --context prod --kubeconfig /k',
    'talos-hash do -n a --kube-context prod --kubeconfig /k',
  ]);
});

test("the variables of this shell are written out, since the next may lack them, and Helm's plugin is named", () => {
  expect(lineOf('kubectl', {}, { KUBECONFIG: 'k' })).toBe(
    `kubectl do -n a --context prod --kubeconfig ${resolve('k')}`,
  );
  const env = { KUBECONFIG: '/a b:/c', HELM_DRIVER: 'configmap', HELM_PLUGIN_NAME: 'talos-hash-commands' };
  expect(lineOf('talos-hash', {}, env)).toBe(
    "KUBECONFIG='/a b:/c' HELM_DRIVER=configmap helm talos-hash do -n a --kube-context prod",
  );
});

test('another server and identity are carried, and a token is not', () => {
  const overrides = {
    'kube-apiserver': 'https://api.test',
    'kube-as-group': 'x,y',
    'kube-token': 'secret',
    'kube-insecure-skip-tls-verify': 'false',
  };
  expect(
    ['helm', 'kubectl', 'talos-hash'].map((program) => lineOf(program, { context: undefined, overrides })),
  ).toEqual([
    'helm do -n a --kube-apiserver=https://api.test --kube-as-group=x --kube-as-group=y',
    'kubectl do -n a --server=https://api.test --as-group=x --as-group=y',
    'HELM_KUBEAPISERVER=https://api.test HELM_KUBEASGROUPS=x,y talos-hash do -n a',
  ]);
});
