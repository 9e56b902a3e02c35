import { diff } from '../../src/index.js';
import { sensitiveValues } from '../../src/lib/secrets/search.js';
import { readConfigText } from '../../src/talos/text.js';
import { patched, worker } from '../support/configs.js';
import { flux, helmRelease } from '../support/flux.js';
import { scratch, talosHash } from '../support/programs.js';
import { CASES, SCHEMATIC, VALUE } from '../support/secrets.js';

const secrecyOf = (patch) => {
  const found = sensitiveValues(patch, ['strategicPatches', 0], readConfigText).map(({ secrecy }) => secrecy);
  return ['credential', 'opaque'].find((secrecy) => found.includes(secrecy)) ?? 'plain';
};

test.each(CASES)('%s: %s', (secrecy, patch) => {
  expect(secrecyOf(patch)).toBe(secrecy);
  const input = patched('v1.11', patch);
  for (const result of [diff(worker({}), input), diff(input, worker({}))]) {
    const text = JSON.stringify(result);
    if (secrecy === 'plain') expect(text).not.toContain('(redacted)');
    else expect(text).not.toContain(VALUE);
    expect(result.pools[0].causes).not.toEqual([]);
  }
});

const fluxOn = (...patches) =>
  flux(helmRelease(), ['--rendered=r.yaml', '--ignore=invalid-machine-config'], {
    files: { 'r.yaml': patched('v1.11', ...patches) },
  });
const ofSecrecy = (wanted) => CASES.filter(([secrecy]) => secrecy === wanted).map(([, patch]) => patch);

test('flux refuses a credential, warns of an opaque value, and takes a plain one', () => {
  const [credential, opaque, plain] = ['credential', 'opaque', 'plain'].map((each) => fluxOn(...ofSecrecy(each)));
  expect(credential).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('error[secret-in-patch]'),
  });
  expect(opaque).toMatchObject({ status: 0, stderr: expect.stringContaining('warning[opaque-in-patch]') });
  expect(credential.stderr + opaque.stderr).not.toContain(VALUE);
  expect(plain).toMatchObject({ status: 0, stdout: expect.stringContaining(SCHEMATIC) });
  expect(plain.stderr).not.toContain('-in-patch');
});

test.each([
  ['diff', 'old.yaml', 'new.yaml'],
  ['preview', 'new.yaml'],
])('%s shows secrets only when asked', (...args) => {
  const cwd = scratch({ 'old.yaml': worker({}), 'new.yaml': patched('v1.11', `machine: {token: ${VALUE}}`) });
  expect(talosHash(args, '', { cwd })).toMatchObject({ status: 0, stdout: expect.not.stringContaining(VALUE) });
  expect(talosHash([...args, '--show-secrets'], '', { cwd }).stdout).toContain(VALUE);
});
