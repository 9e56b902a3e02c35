import { migrate } from '../../../src/talos/migrate/migrate.js';
import { LONG, SEED } from '../../support/runs.js';
import { completeMigrations } from '../../support/talos/legacy-patches.js';
import { refusalsOf } from '../../support/talos/metal.js';

const network = (...lines) => `machine:\n  network:\n${lines.map((line) => `    ${line}\n`).join('')}`;
const interfaces = (...entries) => network('interfaces:', ...entries.map((entry) => `  - ${entry}`));

test('a complete migration passes check on 1.12, and a second one changes nothing', () => {
  const count = LONG ? 10_000 : 100;
  const migrations = completeMigrations(SEED, count);
  expect(migrations.length).toBeGreaterThan(count / 4);
  for (const { text } of migrations) {
    expect([text, refusalsOf('controlplane', [text])]).toEqual([text, []]);
    expect(migrate(text, { allLinksNamed: true }).text).toBe(text);
  }
});

describe('stableHostname without a hostname', () => {
  const STABLE = 'machine:\n  features:\n    rbac: true\n    stableHostname: true # by id\n';
  const REST = 'machine:\n  features:\n    rbac: true\n';
  const document = (fields) => `apiVersion: v1alpha1\nkind: HostnameConfig\n${fields}\n`;

  test('becomes auto: stable', () => {
    expect(migrate(STABLE)).toMatchObject({ text: `${REST}---\n# by id\n${document('auto: stable')}`, unmigrated: [] });
  });

  test('yields to a HostnameConfig in the file', () => {
    const named = `---\n${document('auto: off\nhostname: a')}`;
    expect(migrate(STABLE + named).text).toBe(`${REST}# by id\n${named}`);
  });
});

test.each([
  ['', 'the input is empty'],
  ['machine: [hunter2', 'not valid YAML'],
  ['- {op: add, path: /machine, value: hunter2}', 'JSON patch'],
  ['{apiVersion: v1, kind: Secret}', 'not a Talos document'],
  ['spec: hunter2', 'not a machine config'],
  ['machine: {}\n---\nmachine: {}', 'line 3: this is a second document'],
  [network('hostname: a', 'hostname: b'), 'the same key twice (line 4)'],
  [network('nameserver: [hunter2]'), 'did you mean "nameservers"?'],
  [interfaces('{wireguard: {privateKey:hunter2}}'), 'is an unknown key'],
  [
    interfaces('{interface: eth0, mtu: hunter2}'),
    'line 4: machine.network.interfaces[0].mtu in the v1alpha1 document must be a number',
  ],
])('migrate refuses bad input (%#)', (input, message) => {
  expect(() => migrate(input)).toThrow(message);
  expect(() => migrate(input)).not.toThrow('hunter2');
});
