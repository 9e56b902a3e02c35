import { placeholder } from '../../../src/lib/placeholder.js';
import { generatedConfig } from '../../../src/talos/generated-config.js';
import { NEWEST_KNOWN } from '../../../src/talos/known-versions.js';
import { loadConfig } from '../../../src/talos/schema/load.js';
import {
  DELETE,
  doc,
  extraConfig,
  failureOf,
  interfaces,
  LIBRARY,
  machine,
  patched,
} from '../../support/talos/engine.js';

const X = placeholder('X');

describe('beyond what talosctl 1.12 can show', () => {
  const worker = generatedConfig('worker', 11);
  const reasonOf = (patches, library = LIBRARY) => failureOf(() => patched(worker, patches, library))?.reason;
  const operation = (op, path) => `- {op: ${op}, path: ${path}, value: a}`;

  test.each([
    [undefined, interfaces(`{interface: ${X}, mtu: ${X}, dhcp: ${X}, addresses: ${X}}`)],
    [undefined, machine(`${X}: a, install: ${X}`), machine('install: {disk: a}')],
    [undefined, extraConfig('a: 1'), extraConfig(`a: ${X}`), extraConfig('a: [b]')],
    [undefined, doc(X, 'a: b')],
    ['invalid', machine(`typo: ${X}`)],
    ['unknowable', `machine:\n  token: a\n${X}\n  type: worker\n`],
    ['unknowable', X],
    ['unknowable', machine(`time: ${X}`), operation('add', '/machine/time/servers/0')],
    ['unknowable', machine(`env: {${X}: a}`), operation('remove', '/machine/env/a')],
    ['unknowable', machine(`env: {${X}: a}`), machine(`env: {a: {${DELETE}}}`)],
    ['unknowable', operation('test', '/cluster/clusterName')],
    ['unknowable', operation('replace', '/cluster/network/podSubnets/1')],
    ['unknowable', doc('LinkConfig', `name: ${X}`), doc('LinkConfig', `name: e0, ${DELETE}`)],
  ])('placeholders, case %#: the failure is %s', (reason, ...patches) => {
    expect(reasonOf(patches)).toBe(reason);
  });

  test.each([
    [12, doc('LinkConfig', 'name: e0')],
    [12, machine('install: {grubUseUKICmdline: false}')],
    [8, machine(`install: {${DELETE}}`)],
    [13, machine('kubelet: {extraArgs: {a: [b]}}')],
    [NEWEST_KNOWN + 1, machine('future: 1')],
    [14, doc('KubeletConfig', 'image: a')],
    [NEWEST_KNOWN + 1, doc('FutureConfig', 'a: b')],
    [14, doc('LinkConfig', `name: e0, ${DELETE}`)],
    [14, `${machine('token: a')}---\n${machine('token: b')}`],
  ])('library 1.%i is the first to take %j', (library, patch) => {
    expect(reasonOf([patch], library - 1)).toMatch(/invalid|does-not-apply/);
    expect(reasonOf([patch], library)).toBeUndefined();
  });

  test('1.13 writes an empty argument as null, and a JSON patch then reads "on" as true', () => {
    const patches = ['machine: {kubelet: {extraArgs: {a: "", b: "on"}}}', '[{op: add, path: /debug, value: true}]'];
    const argumentsIn = (library) =>
      patched(generatedConfig('worker', 11), patches, library)[0].machine.kubelet.extraArgs;
    expect([argumentsIn(12), argumentsIn(13)]).toEqual([
      { a: '', b: 'on' },
      { a: null, b: true },
    ]);
  });

  test('1.14 leaves out an empty cluster.controlPlane', () => {
    expect(patched(generatedConfig('worker', 14), ['cluster: {}'], 14)[0].cluster).not.toHaveProperty('controlPlane');
  });

  test('1.13 replaces an argument whole', () => {
    const patches = ['[a]', '[b]'].map((value) => machine(`kubelet: {extraArgs: {k: ${value}}}`));
    expect(patched(worker, patches, 13)[0].machine.kubelet.extraArgs).toEqual({ k: ['b'] });
  });

  test('data is read strictly, and may never be empty', () => {
    const text = `${machine('typo: 1')}---\n${doc('Other')}`;
    expect(failureOf(() => loadConfig(text, 5)).reason).toBe('invalid');
    expect(failureOf(() => loadConfig('# nothing', 12)).reason).toBe('invalid');
  });

  test('init is a control plane of another type', () => {
    const [init] = generatedConfig('init', 11);
    expect([init]).toEqual(patched(generatedConfig('controlplane', 11), [machine('type: init')]));
  });

  test('a message names the key and never the value', () => {
    const { message } = failureOf(() => patched(worker, [machine('install: {typo: hunter2}')]));
    expect(message).toBe('machine.install.typo in the v1alpha1 document is an unknown key');
  });

  test('a result shares what the patch leaves alone', () => {
    expect(patched(worker, [machine('token: a'), operation('add', '/machine/type')])[0].cluster).toBe(
      worker[0].cluster,
    );
  });
});
