import { getIn } from '../../src/lib/json.js';
import { applyJsonPatch } from '../../src/talos/patching/json-patch.js';
import { loadConfig } from '../../src/talos/schema/load.js';
import { describeWith } from '../support/programs.js';
import { agreed, testEngine } from '../support/talos/agreement.js';
import { DELETE, doc, extraConfig, failureOf, interfaces, LIBRARY, machine } from '../support/talos/engine.js';
import { talosctlGenerate } from '../support/talosctl.js';

describeWith(['talosctl'], 'against talosctl', () => {
  testEngine(LIBRARY);

  describe('JSON patches', () => {
    const BASE =
      'version: v1alpha1\nmachine: {type: worker, token: "", certSANs: [a, b], env: {k: v}}\ncluster: null\n';
    const LIST = '/machine/certSANs';

    test.each([
      ['replace', '/machine/env/new', 'x', { env: { k: 'v', new: 'x' } }],
      ['add', '/machine/env/k', 'x', { env: { k: 'x' } }],
      ['add', '/machine/env/a~1b~0', 'x', { env: { 'a/b~': 'x' } }],
      ['add', '/machine/env/__proto__', 'x', { env: { k: 'v' } }],
      ['add', `${LIST}/2`, 'x', { certSANs: ['a', 'b', 'x'] }],
      ['add', `${LIST}/-`, 'x', { certSANs: ['a', 'b', 'x'] }],
      ['add', `${LIST}/-1`, 'x', { certSANs: ['a', 'b', 'x'] }],
      ['add', `${LIST}/-3`, 'x', { certSANs: ['x', 'a', 'b'] }],
      ['replace', `${LIST}/-1`, 'x', { certSANs: ['a', 'x'] }],
      ['remove', `${LIST}/-1`, undefined, { certSANs: ['a'] }],
      ['replace', `${LIST}/01`, 'x', { certSANs: ['a', 'x'] }],
      ['replace', `${LIST}/+1`, 'x', { certSANs: ['a', 'x'] }],
      ['add', '/machine/env', null, { env: null }],
      ['replace', '/machine/env', undefined, { env: null }],
      ['test', '/machine/env/none', null, { env: { k: 'v' } }],
      ['test', '/machine/env', { k: 'v' }, { env: { k: 'v' } }],
      ['add', 'dropped/machine/token', 'x', { token: 'x' }],
      ['replace', '', { machine: { token: 'x' } }, { token: 'x' }],
      ['copy', '/machine/env', undefined, { env: null }, '/machine/none'],
      ['move', `${LIST}/-`, undefined, { certSANs: ['b', 'a'] }, `${LIST}/0`],
    ])('%s at "%s" applies', (...[op, path, value, expected, from]) => {
      const { our } = agreed(BASE, [JSON.stringify([{ op, path, value, from }])]);
      expect(our.configs[0][0].machine).toMatchObject(expected);
    });

    test.each([
      ['certSANs', '[]', true],
      ['env', '{}', true],
      ['env', 'null', true],
      ['token', '""', false],
      ['certSANs', '[a]', false],
    ])('in YAML, a test for null on %s: %s passes: %s', (key, value, passes) => {
      const path = `/machine/${key}`;
      const { our } = agreed(BASE, [
        `- {op: add, path: ${path}, value: ${value}}\n- {op: test, path: ${path}, value: null}\n`,
      ]);
      expect(our.configs !== undefined).toBe(passes);
    });

    test.each([
      ['add', '/machine/time/servers/0', '/machine/time'],
      ['replace', '/machine/time/servers', '/machine/time'],
      ['test', '/machine/time/servers', '/machine/time'],
      ['add', '/cluster/id', '/cluster'],
      ['add', '/machine/type/k', '/machine/type'],
      ['add', '/machine/__proto__/k', '/machine/(redacted)'],
      ['remove', '/machine/env/constructor', '/machine/env/constructor'],
      ...['3', '-4'].map((index) => ['add', `${LIST}/${index}`, `${LIST}/${index}`]),
      ...['2', '-', '', 'length'].map((index) => ['replace', `${LIST}/${index}`, `${LIST}/${index}`]),
      ...['2', '-'].map((index) => ['remove', `${LIST}/${index}`, `${LIST}/${index}`]),
      ['test', '/machine/env/k', undefined],
      ['add', '', undefined],
    ])('%s at "%s" does not apply', (op, path, missing) => {
      const operations = [{ op, path, value: 'x' }];
      expect(agreed(BASE, [JSON.stringify(operations)]).their.refusal).toContain('rfc6902');
      const failure = failureOf(() => applyJsonPatch(loadConfig(BASE, LIBRARY), operations));
      expect([failure.reason, failure.missing]).toEqual(['does-not-apply', missing]);
    });
  });

  describe('strategic patches, on a control plane of 1.12', () => {
    const real = (patches) => agreed(talosctlGenerate('controlplane', 12), patches);
    const E0 = doc('LinkConfig', 'name: e0');
    const NO_HOSTNAME = doc('HostnameConfig', DELETE);
    const rule = (port, subnet) =>
      doc(
        'NetworkRuleConfig',
        `name: r, portSelector: {ports: [${port}], protocol: tcp}, ingress: [{subnet: ${subnet}}]`,
      );
    const file = (content) =>
      doc('ExtensionServiceConfig', `name: s, configFiles: [{mountPath: /a, content: ${content}}]`);

    // prettier-ignore
    test.each([
      ['documents merge by name', [doc('LinkConfig', 'name: e0, mtu: 1'), doc('LinkConfig', 'name: e1'), E0], '2.mtu', 1],
      ['null changes nothing', [machine('install: null')], '0.machine.install.wipe', false],
      ['zeros do not overwrite', [machine('env: {a: b}'), machine('env: {a: "", c: ""}')], '0.machine.env', { a: 'b', c: '' }],
      ['false overwrites', [machine('features: {kubePrism: {enabled: false, port: 0}}')], '0.machine.features.kubePrism', { enabled: false, port: 7445 }],
      ['an optional field takes zero', [1, 0].map((mtu) => machine(`network: {kubespan: {mtu: ${mtu}}}`)), '0.machine.network.kubespan.mtu', 0],
      ['lists append', ['[a]', '[]', '[a]'].map((list) => machine(`certSANs: ${list}`)), '0.machine.certSANs', ['a', 'a']],
      ['free lists append', [extraConfig('l: [1]'), extraConfig('l: [1]')], '0.machine.kubelet.extraConfig.l', [1, 1]],
      ['subnets are replaced', ['cluster: {network: {podSubnets: []}}'], '0.cluster.network.podSubnets', []],
      ['a URL with no host keeps the old one', ['cluster: {controlPlane: {endpoint: a.example}}'], '0.cluster.controlPlane.endpoint', 'https://demo.invalid:6443/a.example'],
      ['the audit policy is replaced', ['cluster: {apiServer: {auditPolicy: {a: b}}}'], '0.cluster.apiServer.auditPolicy', { a: 'b' }],
      ['a certificate takes its key along', [machine('ca: {crt: AAAA}')], '0.machine.ca', { crt: 'AAAA', key: '' }],
      ['ports are replaced', [rule(1, '10.0.0.0/8'), rule(2, '11.0.0.0/8')], '2.portSelector.ports', [2]],
      ['interfaces and VLANs merge', ['mtu: 1', 'dhcp: true'].map((field) => interfaces(`{interface: e, vlans: [{vlanId: 5, ${field}}]}`)), '0.machine.network.interfaces.0.vlans', [{ vlanId: 5, mtu: 1, dhcp: true, routes: [] }]],
      ['equal selectors merge', [1, 2].map((mtu) => interfaces(`{deviceSelector: {driver: d}, mtu: ${mtu}}`)), '0.machine.network.interfaces.length', 1],
      ['physical selectors append', [1, 2].map((mtu) => interfaces(`{deviceSelector: {physical: true}, mtu: ${mtu}}`)), '0.machine.network.interfaces.length', 2],
      ['admission plugins merge', ['cluster: {apiServer: {admissionControl: [{name: PodSecurity, configuration: {a: b}}]}}'], '0.cluster.apiServer.admissionControl.length', 1],
      ['config files merge', [file('a'), file('b')], '2.configFiles', [{ mountPath: '/a', content: 'b' }]],
      ['the field types a bare word', [machine('env: {gpu: on, v: 1.10, n: 010, t: True}')], '0.machine.env', { gpu: 'on', v: '1.10', n: '010', t: 'True' }],
      ['off is a word', [doc('HostnameConfig', 'auto: off')], '1.auto', 'off'],
      ['yes is a flag in a flag', [machine('install: {wipe: yes}')], '0.machine.install.wipe', true],
      ['anchors and merge keys work', [machine('env: &e {a: b, c: d}, sysctls: {a: z, <<: *e}')], '0.machine.sysctls', { a: 'z', c: 'd' }],
      ['an alias hides unknown keys', [machine('env: &e {typo: b}, time: *e')], '0.machine.time', {}],
      ['an empty list is not written', [machine('network: {searchDomains: []}')], '0.machine.network', {}],
      ['a set field is deleted', [machine(`install: {${DELETE}}`)], '0.machine.install', undefined],
      ['an unset field is deleted', [machine(`time: {${DELETE}}`)], '0.machine.time', undefined],
      ['an item is found by its first key', [interfaces('{interface: e}'), interfaces(`{interface: e, mtu: 9, ${DELETE}}`)], '0.machine.network', {}],
      ['a document is deleted', [NO_HOSTNAME], 'length', 1],
      ['a document is deleted and added', [`${NO_HOSTNAME}---\n${doc('HostnameConfig', 'hostname: h')}`], '1.auto', undefined],
      ['operations apply to one document', [NO_HOSTNAME, '- {op: add, path: /machine/env, value: {gpu: on}}'], '0.machine.env.gpu', 'on'],
      ['an empty patch suits one document', [NO_HOSTNAME, '# nothing\n'], 'length', 1],
      ['an empty first document hides a fault', [NO_HOSTNAME, `---\n---\n${machine('typo: 1')}`], 'length', 1],
    ])('%s', (_, patches, path, expected) => {
      expect(getIn(real(patches).our.configs[0], ...path.split('.'))).toEqual(expected);
    });

    test.each([
      ['merge type mismatch', 'does-not-apply', extraConfig('a: 1'), extraConfig('a: b')],
      ['unknown keys', 'invalid', machine('typo: 1')],
      ['unknown keys', 'invalid', machine('network: {$patch: replace}')],
      ['unknown keys', 'invalid', NO_HOSTNAME, '[{"op": "add", "path": "/machine/typo", "value": 1}]'],
      ['cannot', 'invalid', interfaces('{interface: e, mtu: "1"}')],
      ['cannot', 'invalid', machine('kubelet: {extraArgs: {a: [b]}}')],
      ['already defined', 'invalid', machine('token: a, token: b')],
      ['does not belong', 'invalid', doc('HostnameConfig', 'auto: false')],
      ['not registered', 'invalid', doc('KubeSpanConfig')],
      ['config not found', 'invalid', 'kind: LinkConfig\nname: e0\n'],
      ['config not found', 'invalid', '{}'],
      ['duplicate document', 'invalid', `${E0}---\n${E0}`],
      ['duplicate document', 'invalid', `${machine('token: a')}---\n${machine('type: worker')}`],
      ['conflicting documents', 'conflict', E0, doc('BondConfig', 'name: e0')],
      ['multi-document', 'multi-document', ''],
      ['multi-document', 'multi-document', '# nothing\n---\n'],
      ['multi-document', 'multi-document', '- {op: add, path: /debug, value: true}'],
      ['lookup failed', 'does-not-apply', machine(`time: {servers: {${DELETE}}}`)],
      ['lookup failed', 'does-not-apply', machine(`typo: {${DELETE}}`)],
      ['lookup failed', 'does-not-apply', machine(`nodeLabels: {a: {${DELETE}}}`)],
      [
        'lookup failed',
        'does-not-apply',
        interfaces('{interface: e, mtu: 9}'),
        interfaces(`{mtu: 9, interface: e, ${DELETE}}`),
      ],
      ['inner key', 'invalid', interfaces(`{interface: e, mtu: {${DELETE}}}`)],
      ['duplicate document', 'does-not-apply', doc('ResolverConfig', DELETE)],
      ['Protocol(0)', 'invalid', doc('NetworkRuleConfig', 'name: r')],
      ['time.Duration', 'invalid', machine('time: {bootTimeout: soon}')],
      ['test failed', 'does-not-apply', NO_HOSTNAME, '- {op: test, path: /machine/env, value: null}'],
      ['panic', 'does-not-apply', `${E0}---\n${doc('LinkConfig', `name: e0, ${DELETE}`)}`],
      ['panic', 'does-not-apply', doc('LinkConfig', `name: e0, ${DELETE}`)],
    ])('refusal %#, "%s", is %s', (said, reason, ...patches) => {
      const { our, their } = real(patches);
      expect(their.refusal).toContain(said);
      expect(our.refusal).toMatch(new RegExp(`^${reason}: `));
    });
  });
});
