import { join } from 'node:path';
import { digestOf } from '../../src/naming/digest.js';
import { describeCluster, IMMUTABLE } from '../support/cluster.js';
import { chartOf, HELMS, helmWithPlugin } from '../support/helm.js';
import { ROOT, succeed } from '../support/programs.js';
import { configRefs, objectsOf, ofKind } from '../support/streams.js';

const EXAMPLE = join(ROOT, 'examples/pools');
const UNGUARDED = '--set=requirePostRenderer=false';
const CONFIG_B = '--set=pools.storage.installDisk=/dev/sdb';

const diskOf = (template) => objectsOf(template.spec.template.spec.strategicPatches[0])[0].machine.install.disk;

describeCluster('templates that are documents', { programs: HELMS }, (cluster) => {
  function setUp(version) {
    const namespace = cluster.namespace();
    const helm = helmWithPlugin(version, namespace.env);
    const live = () => {
      const objects = namespace.list('talosconfigtemplates,machinedeployments,roles');
      const templates = Object.fromEntries(
        ofKind(objects, 'TalosConfigTemplate').map((template) => [template.metadata.name, template]),
      );
      const [general, storage] = configRefs(objects);
      return { templates, general, storage, allowed: ofKind(objects, 'Role')[0]?.rules[0].resourceNames };
    };
    const deploy = (...args) => {
      succeed(helm.hashed('upgrade', '--install', 'demo', EXAMPLE, '--reset-values', ...args));
      return live();
    };
    const statuses = () => JSON.parse(succeed(helm.plain('history', 'demo', '-o=json'))).map(({ status }) => status);
    return { helm, live, deploy, statuses };
  }

  describe.each(HELMS)('%s', (version) => {
    test('without the post-renderer, a changed config is rejected', () => {
      const { helm, live, statuses } = setUp(version);
      succeed(helm.plain('install', 'demo', EXAMPLE, UNGUARDED));
      const before = live();
      const { status, stderr } = helm.plain('upgrade', 'demo', EXAMPLE, UNGUARDED, CONFIG_B);
      expect([status, stderr]).toEqual([1, expect.stringContaining(IMMUTABLE)]);
      expect(statuses()).toEqual(['deployed', 'failed']);
      expect(live().templates['demo-storage'].spec).toEqual(before.templates['demo-storage'].spec);
    });

    test('a changed config arrives under a new name, the outgoing template survives, and the way back works', () => {
      const { deploy } = setUp(version);
      const a = deploy();
      const b = deploy(CONFIG_B);
      expect(b.general).toBe(a.general);
      expect(Object.keys(b.templates).sort()).toEqual([a.general, a.storage, b.storage].sort());
      expect(diskOf(b.templates[b.storage])).toBe('/dev/sdb');
      expect(b.templates[a.storage]).toEqual(a.templates[a.storage]);
      expect(b.allowed).toEqual([b.general, b.storage]);

      const back = deploy();
      expect([back.general, back.storage]).toEqual([a.general, a.storage]);
      expect(back.allowed).toEqual(a.allowed);
      expect(diskOf(back.templates[back.storage])).toBe('/dev/nvme0n1');
      const uids = ({ templates }) => Object.values(templates).map(({ metadata }) => metadata.uid);
      expect(uids(back)).toEqual(uids(b));
      for (const { metadata, spec } of Object.values(back.templates)) {
        expect(metadata.annotations['talos-hash/digest']).toBe(`v1:${digestOf(spec)}`);
      }
    });

    test('an upgrade that changes no spec changes no name, under either Helm', () => {
      const { helm, live, deploy } = setUp(version);
      const names = ({ templates, general, storage }) => [Object.keys(templates), general, storage];
      const before = names(deploy());
      expect(names(deploy('--set=pools.storage.replicas=7'))).toEqual(before);
      const otherVersion = HELMS.find((other) => other !== version);
      const other = helmWithPlugin(otherVersion, { KUBECONFIG: helm.env.KUBECONFIG });
      succeed(other.hashed('upgrade', 'demo', EXAMPLE));
      expect(names(live())).toEqual(before);
    });

    test('the Required document stops an install or upgrade that forgets the post-renderer', () => {
      const { helm, live, deploy } = setUp(version);
      const refusal = { status: 1, stderr: expect.stringContaining('no matches for kind "Required"') };
      expect(helm.plain('install', 'demo', EXAMPLE)).toMatchObject(refusal);
      expect(live()).toEqual({ templates: {} });
      const before = deploy();
      expect(helm.plain('upgrade', 'demo', EXAMPLE)).toMatchObject(refusal);
      expect(live()).toEqual(before);
    });

    test.each([
      ['nothing', {}],
      ['only Required', { 'only.yaml': 'apiVersion: talos-hash/v1\nkind: Required\nmetadata: {name: x}\n' }],
    ])('a chart that renders %s installs and upgrades', (_, files) => {
      const { helm, statuses } = setUp(version);
      succeed(helm.hashed('install', 'demo', chartOf(files)));
      succeed(helm.hashed('upgrade', 'demo', chartOf(files)));
      expect(statuses()).toEqual(['superseded', 'deployed']);
    });
  });

  describe('rollback onto a kept template', () => {
    test.each([
      ['helm3', [], 'no TalosConfigTemplate with the name'],
      ['helm4', ['--server-side=false'], 'must be specified for an update'],
    ])('fails once under %s %j, with the pool already moved, and then works', (version, flags, reason) => {
      const { helm, live, deploy, statuses } = setUp(version);
      const a = deploy(...flags);
      expect(deploy(CONFIG_B, ...flags).storage).not.toBe(a.storage);
      expect(helm.plain('rollback', 'demo', '1')).toMatchObject({ status: 1, stderr: expect.stringContaining(reason) });
      expect(live().storage).toBe(a.storage);
      succeed(helm.plain('rollback', 'demo', '1'));
      expect(statuses().at(-1)).toBe('deployed');
      const { templates, storage } = live();
      expect([storage, templates[storage].spec]).toEqual([a.storage, a.templates[a.storage].spec]);
    });

    test('needs the revision on the second try, or it aims at the newer config again', () => {
      const { helm, live, deploy } = setUp('helm3');
      deploy();
      const b = deploy(CONFIG_B);
      expect([helm.plain('rollback', 'demo').status, helm.plain('rollback', 'demo').status]).toEqual([1, 1]);
      expect(live().storage).toBe(b.storage);
    });

    test('works at once under helm4 with server-side apply', () => {
      const { helm, live, deploy } = setUp('helm4');
      const a = deploy();
      expect(deploy(CONFIG_B).storage).not.toBe(a.storage);
      succeed(helm.plain('rollback', 'demo', '1'));
      expect(live().storage).toBe(a.storage);
    });
  });
});
