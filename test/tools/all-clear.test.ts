// The gates of the command itself, for streams in which it could not see every pool.
import { streamOf, workers } from '../support/pools.js';
import { scratch, talosHash } from '../support/programs.js';

const KUSTOMIZATION = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata: { name: 'a' } };
const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };

test.each([
  ['a Kustomization', [workers('w'), KUSTOMIZATION], 'Kustomization a was not followed'],
  ['no pool', [CONFIG_MAP], 'no pool was found'],
])('a stream with %s passes neither --fail-on nor --exit-code', (_, objects, why) => {
  const cwd = scratch({ 'a.yaml': streamOf(objects) });
  const diff = (...flags) => talosHash(['diff', 'a.yaml', 'a.yaml', ...flags], '', { cwd });
  expect(diff('--fail-on=remove')).toMatchObject({ status: 3, stderr: expect.stringContaining(why) });
  expect([diff('--exit-code').status, diff().status]).toEqual([3, 0]);
});
