import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { migrate } from '../../src/talos/migrate/migrate.js';
import { describeWith, scratch, talosHash } from '../support/programs.js';
import { LONG, SEED } from '../support/runs.js';
import { patchedText } from '../support/talos/engine.js';
import { completeMigrations } from '../support/talos/legacy-patches.js';
import { DISK } from '../support/talos/metal.js';
import { talosctl, talosctlComplaint, talosctlGenerate, talosctlVerdict } from '../support/talosctl.js';

const KEY = Buffer.alloc(32, 7).toString('base64');
const PEER = Buffer.alloc(32, 9).toString('base64');
const UPLINK = '{interface: eth9, dhcp: true}';

const values = (text) => parseAllDocuments(text, { merge: true }).map((document) => document.toJS());
const doc = (kind, fields) => ({ apiVersion: 'v1alpha1', kind, ...fields });
const link = (name, fields) => doc('LinkConfig', { name, ...fields });
const dhcp = (name, fields) => doc('DHCPv4Config', { name, clientIdentifier: 'none', ...fields });
const hostname = (name) => doc('HostnameConfig', { auto: 'off', hostname: name });
const network = (...lines) => `machine:\n  network:\n${lines.map((line) => `    ${line}\n`).join('')}`;
const interfaces = (...entries) => network('interfaces:', ...entries.map((entry) => `  - ${entry}`));
const plus = (text, ...documents) => text + documents.map((value) => `---\n${JSON.stringify(value)}\n`).join('');
const paths = (messages) => messages.map(({ path }) => path.replace('machine.network.', ''));

describeWith(['talosctl'], 'migrate', () => {
  const validate = (config) => expect(talosctlComplaint(config)).toBeUndefined();

  /** Our engine applies the patch, and talosctl judges the result. */
  function patched(patch) {
    const config = patchedText(talosctlGenerate('controlplane', 12), [DISK, patch]);
    validate(config);
    return values(config);
  }

  /** Migrates a patch, has Talos judge the result, and checks that a second run changes nothing. */
  function migrated(patch, options) {
    const result = migrate(patch, options);
    const config = patched(result.text);
    expect(migrate(result.text, options).text).toBe(result.text);
    return { ...result, config, documents: values(result.text) };
  }

  function expectMoved(patch, documents, options) {
    const result = migrated(patch, options);
    expect(result.unmigrated).toEqual([]);
    expect(result.documents).toEqual(documents);
    return result;
  }

  test('hostname, resolver and host entries', () => {
    expectMoved(
      network(
        'hostname: no',
        'nameservers: [1.1.1.1, "2606:4700::1111"]',
        'searchDomains: [example.org]',
        'disableSearchDomain: yes',
        'extraHostEntries: [{ip: 10.0.0.1, aliases: [a, 010]}, {ip: 10.0.0.2, aliases: [b]}, {ip: 10.0.0.1, aliases: [on]}]',
      ),
      [
        hostname('no'),
        doc('ResolverConfig', {
          nameservers: [{ address: '1.1.1.1' }, { address: '2606:4700::1111' }],
          searchDomains: { domains: ['example.org'], disableDefault: true },
        }),
        doc('StaticHostConfig', { name: '10.0.0.1', hostnames: ['a', '010', 'on'] }),
        doc('StaticHostConfig', { name: '10.0.0.2', hostnames: ['b'] }),
      ],
    );
  });

  test('addresses, routes and MTU', () => {
    const routes = [
      '{network: 0.0.0.0/0, gateway: 10.0.0.1, metric: 10}',
      '{network: "::/0", gateway: "fd00::1"}',
      '{network: 10.8.0.0/16, gateway: 0.0.0.0, source: 10.0.0.5, mtu: 1400}',
      '{network: 0.0.0.0/0}',
    ];
    const { notes } = expectMoved(
      interfaces(
        `{interface: eth0, mtu: 9000, addresses: [10.0.0.5/24, 10.0.0.6, "fd00::5"], routes: [${routes}]}`,
        '{interface: eth1, cidr: 10.1.0.5/24}',
        '{interface: eth1, mtu: 1400}',
        '{interface: d0, dummy: true}',
      ),
      [
        link('eth0', {
          mtu: 9000,
          addresses: [{ address: '10.0.0.5/24' }, { address: '10.0.0.6/32' }, { address: 'fd00::5/128' }],
          routes: [
            { gateway: '10.0.0.1', metric: 10 },
            { gateway: 'fd00::1' },
            { destination: '10.8.0.0/16', source: '10.0.0.5', mtu: 1400 },
            {},
          ],
        }),
        link('eth1', { addresses: [{ address: '10.1.0.5/24' }], mtu: 1400 }),
        doc('DummyLinkConfig', { name: 'd0' }),
      ],
    );
    expect(notes).toEqual([
      { line: 3, path: 'machine.network.interfaces', text: expect.stringContaining('no longer come up') },
    ]);
  });

  test('DHCP keeps its client identifier', () => {
    const { notes } = expectMoved(
      interfaces(
        '{interface: eth0, dhcp: true, dhcpOptions: {routeMetric: 5, ipv6: true, duidv6: 00030001020304050607}}',
        '{interface: eth1, dhcp: true, dhcpOptions: {ipv4: false, ipv6: true}}',
        '{interface: eth2, dhcpOptions: {ipv6: true}}',
      ),
      [
        link('eth0'),
        dhcp('eth0', { routeMetric: 5 }),
        doc('DHCPv6Config', {
          name: 'eth0',
          routeMetric: 5,
          clientIdentifier: 'duid',
          duidRaw: '00030001020304050607',
        }),
        link('eth1'),
        doc('DHCPv6Config', { name: 'eth1', clientIdentifier: 'none' }),
        link('eth2'),
      ],
    );
    expect(paths(notes)).toContain('interfaces[2].dhcpOptions');
  });

  test('VLANs keep their names, and VIPs their links', () => {
    expectMoved(
      interfaces(
        '{interface: eth0, vip: {ip: 10.0.0.9, hcloud: {apiToken: t}}, vlans: [{vlanId: 5, mtu: 1400, dhcp: true, vip: {ip: 10.5.0.9}}]}',
        '{interface: enx12545f8c99cd, vlans: [{vlanId: 25, cidr: 10.25.0.5/24}]}',
      ),
      [
        link('eth0'),
        doc('HCloudVIPConfig', { name: '10.0.0.9', link: 'eth0', apiToken: 't' }),
        doc('VLANConfig', { name: 'eth0.5', parent: 'eth0', vlanID: 5, mtu: 1400 }),
        dhcp('eth0.5'),
        doc('Layer2VIPConfig', { name: '10.5.0.9', link: 'eth0.5' }),
        link('enx12545f8c99cd'),
        doc('VLANConfig', {
          name: 'enx1ee6413.25',
          parent: 'enx12545f8c99cd',
          vlanID: 25,
          addresses: [{ address: '10.25.0.5/24' }],
        }),
      ],
    );
  });

  test('bonds, with every option', () => {
    const same = {
      ...{ xmitHashPolicy: 'layer3+4', lacpRate: 'fast', arpValidate: 'all', arpAllTargets: 'all', adSelect: 'count' },
      ...{ primaryReselect: 'better', failOverMac: 'active', miimon: 100, updelay: 200, downdelay: 300, minLinks: 1 },
      ...{ arpInterval: 4, lpInterval: 5, packetsPerSlave: 6, numPeerNotif: 7, allSlavesActive: 1, useCarrier: true },
      ...{ adActorSysPrio: 8, adUserPortKey: 9 },
    };
    const bond = {
      interfaces: ['eth0', 'eth1'],
      mode: '802.3ad',
      resendIgmp: 2,
      tlbDynamicLb: 1,
      peerNotifyDelay: 400,
    };
    expectMoved(
      interfaces(
        JSON.stringify({ interface: 'bond0', dhcp: true, bond: { ...bond, ...same } }),
        '{interface: bond1, bond: {interfaces: [eth2]}}',
      ),
      [
        doc('BondConfig', {
          name: 'bond0',
          links: ['eth0', 'eth1'],
          bondMode: '802.3ad',
          resendIGMP: 2,
          tlbLogicalLb: 1,
          peerNotifDelay: 400,
          ...same,
        }),
        dhcp('bond0'),
        doc('BondConfig', { name: 'bond1', links: ['eth2'], bondMode: 'balance-rr' }),
      ],
    );
  });

  test('bridges keep STP on, and gain their ports', () => {
    expectMoved(
      interfaces(
        '{interface: br0, dhcp: true, bridge: {interfaces: [eth0]}}',
        '{interface: eth1, bridgePort: {master: br0}}',
        '{interface: br1, bridge: {stp: {enabled: off}, vlan: {vlanFiltering: true}}}',
      ),
      [
        doc('BridgeConfig', { name: 'br0', links: ['eth0', 'eth1'], stp: { enabled: true } }),
        dhcp('br0'),
        link('eth1'),
        doc('BridgeConfig', { name: 'br1', stp: { enabled: false }, vlan: { filtering: true } }),
      ],
    );
  });

  test('WireGuard', () => {
    const peers = [
      { publicKey: PEER, endpoint: '[fd00::1]:51820', persistentKeepaliveInterval: '25s', allowedIPs: ['0.0.0.0/0'] },
    ];
    const wireguard = { privateKey: KEY, listenPort: 51820, firewallMark: 3, peers };
    expectMoved(interfaces(UPLINK, JSON.stringify({ interface: 'wg0', wireguard })), [
      link('eth9'),
      dhcp('eth9'),
      doc('WireguardConfig', { name: 'wg0', ...wireguard }),
    ]);
  });

  test('selectors of one NIC become aliases', () => {
    const { documents, notes, unmigrated } = migrated(
      interfaces(
        '{deviceSelector: {hardwareAddr: "aa:00:00:00:00:01", driver: "e1*", pciID: "8086:*", physical: true}, dhcp: true, vlans: [{vlanId: 7}]}',
        '{interface: bond0, bond: {deviceSelectors: [{hardwareAddr: "aa:00:00:00:00:02"}, {busPath: "0000:01:00.0"}]}}',
      ),
    );
    const [first, second, third] = documents.filter(({ kind }) => kind === 'LinkAliasConfig').map(({ name }) => name);
    const alias = (name, match) => doc('LinkAliasConfig', { name, selector: { match } });
    expect(first).toMatch(/^nic-[0-9a-f]{6}$/);
    expect(documents).toEqual([
      alias(
        first,
        'glob("aa:00:00:00:00:01", mac(link.hardware_addr)) && glob("8086:*", link.pciid) && glob("e1*", link.driver)',
      ),
      link(first),
      dhcp(first),
      doc('VLANConfig', { name: `${first}.7`, parent: first, vlanID: 7 }),
      alias(second, 'glob("aa:00:00:00:00:02", mac(link.permanent_addr))'),
      alias(third, 'glob("0000:01:00.0", link.bus_path)'),
      doc('BondConfig', { name: 'bond0', links: [second, third], bondMode: 'balance-rr' }),
    ]);
    expect(unmigrated).toEqual([]);
    expect(paths(notes)).toEqual(['interfaces', 'interfaces[0].vlans[0]', 'interfaces[1].bond.deviceSelectors[0]']);
  });

  test.each([
    ['ignore', '{interface: eth0, ignore: true}'],
    ['bond.primary', '{interface: bond0, bond: {interfaces: [eth0], mode: active-backup, primary: eth0}}'],
    ['vip.equinixMetal', '{interface: eth0, vip: {ip: 10.0.0.9, equinixMetal: {apiToken: t}}}'],
    [
      'wireguard.peers[0].endpoint',
      `{interface: wg0, wireguard: {privateKey: "${KEY}", peers: [{publicKey: "${PEER}", endpoint: "vpn.example:1"}]}}`,
    ],
    ['routes[0].network', '{interface: eth0, routes: [{network: 0.0.0.0/1, gateway: 10.0.0.1}]}'],
    ['routes[0]', '{interface: eth0, routes: [{network: "::/0"}]}'],
    ['vlans[0].addresses[0]', '{interface: eth0, vlans: [{vlanId: 5, addresses: [10.5.0.5]}]}'],
    ['bridgePort', '{interface: eth0, bridgePort: {master: br0}}'],
    ['deviceSelector', '{deviceSelector: {busPath: "0000:01:00.0", physical: false}}'],
  ])('%s stays, with its whole entry', (path, entry) => {
    const { text, unmigrated, documents } = migrated(interfaces(entry, UPLINK));
    expect(paths(unmigrated)).toEqual([`interfaces[0].${path}`]);
    expect(text.split('---')[0]).toBe(interfaces(entry));
    expect(documents.slice(1)).toEqual([link('eth9'), dhcp('eth9')]);
  });

  test.each([
    [
      'a selector of several links, and any NIC that it may match',
      interfaces('{deviceSelector: {physical: true}, mtu: 9000}', UPLINK),
      ['interfaces[0].deviceSelector', 'interfaces[1]'],
    ],
    [
      'a bond of a whole driver',
      interfaces('{interface: bond0, dhcp: true, bond: {deviceSelectors: [{driver: ixgbe}]}}'),
      ['interfaces[0].bond.deviceSelectors[0]'],
    ],
    [
      'the member and the bridge of a bond that stays',
      interfaces(
        '{interface: eth0, mtu: 9000}',
        '{interface: br0, dhcp: true, bridge: {interfaces: [bond0]}}',
        '{interface: bond0, bond: {interfaces: [eth0], mode: active-backup, primary: eth0}}',
      ),
      ['interfaces[0]', 'interfaces[1]', 'interfaces[2].bond.primary'],
    ],
    [
      'one VIP on two links',
      interfaces('{interface: eth0, dhcp: true, vip: {ip: 10.0.0.9}}', '{interface: eth1, vip: {ip: 10.0.0.9}}'),
      ['interfaces[0]', 'interfaces[1]'],
    ],
    [
      'resolver fields, together',
      network('nameservers: [dns.example]', 'searchDomains: [a]'),
      ['nameservers[0]', 'searchDomains'],
    ],
    ['KubeSpan', network('kubespan: {enabled: true}'), ['kubespan']],
    ['a deletion', network('hostname: {$patch: delete}'), ['hostname']],
    [
      'a host entry with no address',
      network('extraHostEntries: [{ip: gateway, aliases: [a]}]'),
      ['extraHostEntries[0]'],
    ],
    [
      'a bond defined twice',
      plus(
        interfaces('{interface: b0, bond: {interfaces: [eth0], miimon: 9}}'),
        doc('BondConfig', { name: 'b0', links: ['eth1'], bondMode: 'broadcast' }),
      ),
      ['interfaces[0]'],
    ],
  ])('leaves alone: %s', (_, patch, expected) => {
    const { text, unmigrated } = migrated(patch);
    expect(paths(unmigrated)).toEqual(expected);
    expect(text).toBe(patch);
  });

  test.each([
    [network('hostname: a') + plus('', hostname('b')), 'hostname'],
    [
      network('nameservers: [1.1.1.1]') + plus('', doc('ResolverConfig', { nameservers: [{ address: '9.9.9.9' }] })),
      'nameservers',
    ],
    [`${interfaces('{interface: eth0, dhcp: true, vip: {ip: 10.0.0.9}}')}  type: worker\n`, 'interfaces[0].vip'],
    [
      interfaces('{interface: b0, dhcp: true, bond: {interfaces: [e], arpIPTarget: [10.0.0.1]}}'),
      'interfaces[0].bond.arpIPTarget',
    ],
  ])('does not guess at what Talos already refuses (%#)', (patch, path) => {
    const { text, unmigrated } = migrate(patch);
    expect([text, paths(unmigrated)]).toEqual([patch, [path]]);
    expect(talosctlVerdict('controlplane', 12, [DISK, patch])).toMatch(
      /already set|not allowed on non-controlplane|not supported/,
    );
  });

  test('links stay while the node may depend on default DHCP', () => {
    const patch = interfaces('{interface: eth1, addresses: [10.1.0.5/24]}');
    const storage = link('eth1', { addresses: [{ address: '10.1.0.5/24' }] });
    expect(migrated(patch)).toMatchObject({
      text: patch,
      unmigrated: [{ text: expect.stringContaining('default DHCP') }],
    });
    expectMoved(patch, [storage], { allLinksNamed: true });
    expectMoved(plus(patch, dhcp('eth0')), [storage, dhcp('eth0')]);
    expect(talosHash(['migrate', '--all-links-named'], patch).status).toBe(0);
  });

  test('joins the documents that are already there', () => {
    const patch = plus(
      network(
        'extraHostEntries: [{ip: 10.0.0.1, aliases: [b]}]',
        'interfaces: [{interface: eth0, mtu: 1400, dhcp: true, addresses: [10.0.0.6/24]}]',
      ),
      doc('StaticHostConfig', { name: '10.0.0.1', hostnames: ['a'] }),
      link('eth0', { mtu: 9000, addresses: [{ address: '10.0.0.5/24' }] }),
      doc('DHCPv4Config', { name: 'eth0' }),
    );
    const { notes } = expectMoved(patch, [
      { machine: { network: {} } },
      doc('StaticHostConfig', { name: '10.0.0.1', hostnames: ['a', 'b'] }),
      link('eth0', { mtu: 9000, addresses: [{ address: '10.0.0.5/24' }, { address: '10.0.0.6/24' }] }),
      doc('DHCPv4Config', { name: 'eth0' }),
    ]);
    expect(notes).toHaveLength(2);
  });

  test('a patch that deletes HostnameConfig still sets the name', () => {
    const deletion = 'apiVersion: v1alpha1\nkind: HostnameConfig\n$patch: delete\n';
    for (const patch of [`${network('hostname: a')}---\n${deletion}`, `${deletion}---\n${network('hostname: a')}`]) {
      expect(migrated(patch).config.slice(1)).toEqual([hostname('a')]);
    }
  });

  test.each(['v1.11', 'v1.12'])('a whole %s config keeps all its other lines', (version) => {
    talosctlGenerate('controlplane', 12);
    const flags = [
      '--with-secrets=secrets-6',
      '--output-types=controlplane',
      '--output=-',
      `--talos-version=${version}`,
    ];
    const base = talosctl(['gen', 'config', 'demo', 'https://192.0.2.1:6443', ...flags]).stdout;
    const config = base.replace(
      /^ {4}network: \{\}\n|(?<=^machine:\n)(?![^]*^ {4}network: \{\})/m,
      '    network:\n        hostname: cp1\n',
    );
    const { text, unmigrated } = migrate(config);
    validate(text);
    expect(unmigrated).toEqual([]);
    expect(values(text).slice(1)).toEqual([hostname('cp1')]);
    const lines = new Set(text.split('\n'));
    const lost = config.split('\n').filter((line) => !lines.has(line));
    expect(lost.filter((line) => !/^\s*(network|hostname|auto|stableHostname):/.test(line))).toEqual([]);
    expect(migrate(text).text).toBe(text);
  });

  test('a complete migration passes talosctl', () => {
    const migrations = completeMigrations(SEED, LONG ? 1000 : 20);
    expect(migrations.length).toBeGreaterThan(5);
    for (const { text } of migrations) patched(text);
  });

  const SAVED = `# node 1
machine:
  nodeLabels: {gpu: on, rack: 010} # as written
  network:
    # its name
    hostname: a # short
    kubespan:
      enabled: yes # mesh
`;
  const RESULT = `# node 1
machine:
  nodeLabels: {gpu: on, rack: 010} # as written
  network:
    kubespan:
      enabled: yes # mesh
---
# its name
# short
apiVersion: v1alpha1
kind: HostnameConfig
auto: "off"
hostname: a
`;

  test.each([
    ['LF', (text) => Buffer.from(text)],
    ['BOM and CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('the command keeps comments and bytes: %s', (_, save) => {
    const { status, stdout, stderr } = talosHash(['migrate', join(scratch({ file: save(SAVED) }), 'file')], '', {
      encoding: null,
    });
    expect(stdout).toEqual(save(RESULT));
    expect(String(stderr)).toContain('not migrated: machine.network.kubespan (line 7)');
    expect(status).toBe(1);
    expect(patched(RESULT)[0].machine.nodeLabels).toMatchObject({ gpu: 'on', rack: '010' });
  });

  test.each([
    ['JSON', '{"machine": {"network": {"kubespan": {}, "hostname": "a"}, "env": {"X": "a"}}}'],
    ['an anchor that moves', 'machine:\n  network:\n    hostname: &name a\n  env:\n    X: *name\n'],
    ['a merge', 'machine:\n  env: {X: a}\n  network:\n    hostname: a\n    <<: {hostname: b}\n'],
    ['markers', '---\nmachine:\n  env: {X: a}\n  network:\n    hostname: a\n...\n'],
    ['a last block with no newline', 'machine:\n  network:\n    hostname: a\n  env:\n    X: |\n      a'],
  ])('other layouts: %s', (_, patch) => {
    const { config } = migrated(patch);
    expect(config[0].machine.env).toEqual({ X: 'a' });
    expect(config.slice(1)).toEqual([hostname('a')]);
  });

  test('names what stays without its secrets', () => {
    const peers = [{ publicKey: PEER, endpoint: 'vpn.example:1' }];
    const { status, stderr } = talosHash(
      ['migrate'],
      interfaces(JSON.stringify({ interface: 'wg0', wireguard: { privateKey: KEY, peers } })),
    );
    expect([status, stderr]).toEqual([
      1,
      'not migrated: machine.network.interfaces[0].wireguard.peers[0].endpoint (line 4): WireguardConfig takes only IP:port, not a DNS name\n',
    ]);
  });
});

test('migrate prints nothing for bad input', () => {
  expect(talosHash(['migrate'], 'machine: [hunter2')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^talos-hash: cannot migrate: .*not valid YAML/),
  });
});
