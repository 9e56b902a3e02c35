import { flux } from '../../src/commands/flux/flux.js';
import { DEFAULT_HELM_VERSION } from '../../src/gitops/flux/post-renderer-input.js';
import { quirksOf } from '../../src/render/helm-versions.js';
import { frozenFlux } from '../support/flux.js';

function run(release, rendered, mode, { version = DEFAULT_HELM_VERSION, ...options } = {}) {
  const files = { exists: () => false, read: (name) => Buffer.from({ release, rendered }[name]) };
  const request = { file: 'release', valuesFrom: [], source: { rendered: 'rendered' }, options, mode };
  return flux({ ...request, controllerHelm: quirksOf(version) }, { files });
}

const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === 'error');
const namesIn = (entry) => [...new Set(String(entry).match(/\b[a-z][a-z-]*-[0-9a-f]{6}\b/g))].sort();

// Release 0.1.0 wrote the first four entries and 0.2.0 the others, and users have committed their like.
// Mend the code, and never the files.
describe.each([
  ['pools', 'pools', {}],
  ['pools-helm3', 'pools', { version: '3.19.2', kinds: ['TalosConfigTemplate', '*MachineTemplate'] }],
  ['jobs', 'jobs', {}],
  ['shared', 'shared', {}],
  ['pools-0.2.0', 'pools', {}],
  ['jobs-0.2.0', 'jobs', {}],
  ['hook', 'hook', {}],
])('the entry of flux/%s', (name, chart, options) => {
  const [release, rendered] = [frozenFlux(`${name}.release`), frozenFlux(`${chart}.rendered`)];

  test('passes --check', async () => {
    expect(await run(release, rendered, 'check', options)).toMatchObject({ ok: true });
  });

  test('fails --check once the chart renders something else', async () => {
    const changed = rendered.replace(/^( *)generateType:/m, '$1hostname: {source: MachineName}\n$&');
    expect(errorsOf(await run(release, changed, 'check', options))).toMatchObject([{ code: 'stale-patches' }]);
  });

  test('gives the same names when it is written again', async () => {
    expect(namesIn(release)).not.toEqual([]);
    expect(namesIn((await run(release, rendered, 'print', options)).output)).toEqual(namesIn(release));
  });
});

test('an entry that expects a lost newline fails --check for a Helm that keeps it', async () => {
  const result = await run(frozenFlux('jobs.release'), frozenFlux('jobs.rendered'), 'check', { version: '4.2.4' });
  expect(errorsOf(result)).toMatchObject([{ code: 'stale-patches' }]);
});
