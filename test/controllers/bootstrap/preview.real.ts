import fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { describeControllers } from '../../support/controllers/index.js';
import { patchChains } from '../../support/patch-chains.js';
import { streamOf } from '../../support/pools.js';
import { publicStreams, succeed, talosHash } from '../../support/programs.js';
import { LONG, SEED } from '../../support/runs.js';
import { objectsOf } from '../../support/streams.js';
import {
  disagreements,
  nodeResults,
  previewResult,
  providerResults,
  talosConfig,
} from '../../support/talos/bootstrap-data.js';
import { DELETE, doc, machine } from '../../support/talos/engine.js';
import { validPatches } from '../../support/talos/valid-patches.js';

const VERSIONS = ['v0.13', 'v0.14', ...Array.from({ length: 15 }, (_, minor) => `v1.${minor}`), undefined];
const SPELLINGS = [
  '1.11',
  '1.12',
  'v1.12.0-alpha.2',
  'v1.12.0-beta.0',
  'v1.12.0-rc.1',
  'v1.12.1-alpha.0',
  'v1.13.0-alpha.1',
];
const MISSPELLINGS = ['v1', 'v1.12.x', 'v1.12.', 'v1.12.1.1', 'v1.12-rc.1', 'v1.012', 'V1.12', 'v2.0', 'latest'];
const BY_NAME = { source: 'MachineName' };

/** A chain as a spec. Its first JSON patches may become `configPatches`, and its version an older or a newer one. */
function specOf({ type, contract, patches }, { asField, older, newer, hostname }) {
  const isForField = (text) => /^(\[|- )/.test(text) && !/\bfrom\b/.test(text);
  const count = asField ? [...patches, ''].findIndex((text) => !isForField(text)) : 0;
  return {
    generateType: type,
    talosVersion: contract < 12 ? `v1.${older ?? contract}` : newer,
    hostname,
    configPatches: patches.slice(0, count).flatMap((text) => parse(text, { version: '1.1' })),
    strategicPatches: patches.slice(count),
  };
}

function randomSpecs(count) {
  const variant = fc.record({
    asField: fc.boolean(),
    older: fc.option(fc.nat(7), { freq: 2, nil: undefined }),
    newer: fc.constantFrom('v1.12', 'v1.13', 'v1.13.2', undefined),
    hostname: fc.constantFrom(undefined, undefined, BY_NAME, { source: 'InfrastructureName' }),
  });
  const variants = fc.sample(variant, { seed: SEED, numRuns: count, unbiased: true });
  return patchChains(SEED, count).map((chain, index) => specOf(chain, variants[index]));
}

describeControllers("preview, against the Secrets of Sidero's bootstrap provider", { realBootstrap: true }, (rig) => {
  /** Gives how many of the specs yield a config, once each is seen to get the same result from both. */
  async function agreed(specs, previews = specs.map((spec) => previewResult(streamOf(talosConfig(spec))))) {
    const results = await nodeResults(
      rig.cluster,
      specs,
      (index) => previews[index].refusal || specs[index].configPatches?.length > 0,
    );
    const reports = specs.flatMap((spec, index) => {
      const found = disagreements(previews[index], results[index]);
      return found.length > 0 ? [[JSON.stringify(spec), ...found].join('\n  ')] : [];
    });
    expect(reports.join('\n')).toBe('');
    return results.filter(({ text }) => text).length;
  }

  test('the generated config of each type and version', async () => {
    const types = ['worker', 'controlplane', 'init'];
    const specs = VERSIONS.flatMap((talosVersion) => types.map((generateType) => ({ generateType, talosVersion })));
    const others = ['join', '', 'Worker', 'unknown', 'none'].map((generateType) => ({ generateType }));
    expect(await agreed([...specs, ...others])).toBe(specs.length + 2);
  });

  test('hostname.source, for each spelling of a version and beside patches', async () => {
    const worker = (talosVersion, ...strategicPatches) => ({
      generateType: 'worker',
      talosVersion,
      hostname: BY_NAME,
      strategicPatches,
    });
    const patches = [
      [machine('network: {hostname: mine}')],
      [doc('HostnameConfig', 'hostname: mine'), doc('LinkConfig', 'name: e0')],
      [doc('HostnameConfig', DELETE), doc('LinkConfig', 'name: e0')],
      [doc('HostnameConfig', DELETE), '- {op: add, path: /machine/network/nameservers, value: []}'],
    ];
    const specs = [
      ...[undefined, ...SPELLINGS, ...MISSPELLINGS].map((version) => worker(version)),
      ...['v1.11', 'v1.12', 'v1.13'].flatMap((version) => patches.map((each) => worker(version, ...each))),
    ];
    expect(await agreed(specs)).toBeGreaterThan(specs.length / 2);
  });

  test('what Talos 1.13 added to patches', async () => {
    const args = (value) => machine(`kubelet: {extraArgs: {a: ${value}}}`);
    const rules = (fields) => doc('ImageVerificationConfig', `rules: [{image: 'a/*', ${fields}}]`);
    const specs = [
      [args('[b, c]')],
      [args('[b]'), args('[c]')],
      [args('b'), args('[c]')],
      [args('b'), args('""')],
      [rules('skip: true'), rules('deny: true')],
      [doc('KubeSpanConfig', 'enabled: true'), doc('KubeSpanConfig', 'filters: {endpoints: [10.0.0.0/8]}')],
      ['a: b', 'c: d'].map((variable) => doc('EnvironmentConfig', `variables: {${variable}}`)),
      [doc('VRFConfig', 'name: v, links: [e0], table: "7"'), doc('VRFConfig', 'name: v, links: [e1]')],
      [doc('RoutingRuleConfig', 'name: "100", src: 10.0.0.0/8, table: "7"')],
      [
        doc('TCPProbeConfig', 'name: p, endpoint: "a:1", interval: 5s'),
        doc('BlackholeRouteConfig', 'name: 10.0.0.0/8'),
      ],
      [doc('ExternalVolumeConfig', 'name: v, filesystemType: virtiofs, mount: {virtiofs: {tag: a}}')],
      [args('{b: c}')],
      [doc('VRFConfig', 'name: v'), doc('LinkConfig', 'name: v')],
      [doc('KubeletConfig')],
    ].map((strategicPatches) => ({ generateType: 'worker', talosVersion: 'v1.13', strategicPatches }));
    expect(await agreed(specs)).toBe(specs.length - 6);
  });

  test('a valid patch of each kind and section', async () => {
    const specs = validPatches(13).map(({ patch }) => ({
      generateType: 'controlplane',
      talosVersion: 'v1.13',
      strategicPatches: [stringify(patch)],
    }));
    expect(await agreed(specs)).toBe(specs.length);
  });

  const count = LONG ? 1000 : 200;

  test(`${count} random chains of patches`, async () => {
    const applied = await agreed(randomSpecs(count));
    if (LONG) process.stderr.write(`${JSON.stringify({ applied, refused: count - applied })}\n`);
    expect(Math.min(applied, count - applied)).toBeGreaterThan(count / 5);
  });

  test('random chains on a config that is given whole', async () => {
    const bases = ['v1.11', 'v1.13'].map((talosVersion) => ({ generateType: 'worker', talosVersion }));
    const [older, newer] = await providerResults(rig.cluster, bases);
    const specs = randomSpecs(count / 4).map((spec) => ({
      ...spec,
      generateType: 'none',
      data: (/^v1\.1[23]/.test(spec.talosVersion) ? newer : older).text,
    }));
    expect(await agreed(specs)).toBeGreaterThan(specs.length / 5);
  });

  const streams = publicStreams().filter(([, text]) => text.includes('kind: TalosConfigTemplate'));
  for (const [name, text] of streams)
    test(`the templates and control planes of ${name}`, async () => {
      const specIn = ({ spec }) =>
        spec.controlPlaneConfig?.controlplane ?? spec.controlPlaneConfig?.init ?? spec.template.spec;
      const owners = objectsOf(succeed(talosHash(['--provider-version=0.6.12'], text))).filter(({ kind }) =>
        /^Talos(ConfigTemplate|ControlPlane)$/.test(kind),
      );
      const previews = owners.map(({ kind, metadata }) => previewResult(text, `${kind}/${metadata.name}`));
      expect(await agreed(owners.map(specIn), previews)).toBe(2);
    });
});
