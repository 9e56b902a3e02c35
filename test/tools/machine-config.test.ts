import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check } from '../../src/index.js';
import { add, controlPlane, metal, patched, sidero, typed, worker } from '../support/configs.js';
import { apply, job, JOB_POOL, RIGHTS } from '../support/jobs.js';
import { describeWith, PROGRAMS, publicStreams, ROOT, run, scratch, succeed, talosHash } from '../support/programs.js';
import { deployment, objectsOf, stream, template } from '../support/streams.js';

const verdicts = (input, options) => check(input, options).findings.map(({ severity, code }) => `${severity} ${code}`);
const machine = (fields) => JSON.stringify({ machine: fields });
const network = (fields) => machine({ network: fields });

const NETWORK = {
  interfaces: [
    { interface: 'eth0', dhcp: true },
    { interface: 'eth1', dhcp: true },
  ],
};
const VIP = add('/machine/network/interfaces/0', { vip: { ip: '10.0.0.9' } });
const onServer = (config, serverSpec, classSpec) =>
  stream(
    controlPlane(config),
    metal(),
    sidero('ServerClass', 'class', classSpec),
    sidero('Server', 's1', serverSpec, { rack: 'a' }),
  );

describe('a patch that fails', () => {
  test('is named, with the path that it misses and the later patch that creates it', () => {
    const configPatches = [add('/machine/kubelet/extraArgs/a', 'b'), add('/machine/kubelet/extraArgs', {})];
    expect(check(worker({ configPatches })).findings).toMatchObject([
      {
        code: 'patch-fails',
        path: 'spec.template.spec.configPatches[0]',
        message: expect.stringContaining(
          '/machine/kubelet/extraArgs does not exist until configPatches[1] of TalosConfigTemplate w creates it',
        ),
        fix: expect.stringContaining('order: -1'),
      },
    ]);
  });

  test('cannot be mended by order when a strategic patch creates its path', () => {
    const spec = {
      configPatches: [add('/machine/time/disabled', true)],
      strategicPatches: [machine({ time: { servers: ['a'] } })],
    };
    expect(check(worker(spec)).findings[0].fix).toContain('configPatches run before strategicPatches');
  });

  test('in a Server counts only where the stream ties that Server to the config', () => {
    const broken = { configPatches: [{ op: 'remove', path: '/machine/time' }] };
    expect(check(onServer({}, broken)).findings).toMatchObject([
      { code: 'patch-fails', severity: 'error', resource: { kind: 'Server' } },
    ]);
    expect(verdicts(onServer({}, broken, { selector: { matchLabels: { rack: 'b' } } }))).toEqual([]);
    expect(verdicts(onServer({}, broken, { qualifiers: { labelSelectors: [{ rack: 'b' }, { rack: 'a' }] } }))).toEqual([
      'error patch-fails',
    ]);
    expect(verdicts(onServer({}, broken, { qualifiers: { hardware: [{ compute: { processorCount: 2 } }] } }))).toEqual([
      'warning patch-fails',
    ]);
  });

  test('in a Server that the class cannot take is only a warning', () => {
    const broken = { configPatches: [{ op: 'remove', path: '/machine/time' }] };
    const reserving = metal({ serverRef: { name: 's1' } }).replace('"m"', '"other"');
    for (const input of [
      onServer({}, { ...broken, accepted: false }),
      onServer({}, { ...broken, cordoned: true }),
      onServer({}, broken) + stream(reserving),
    ])
      expect(verdicts(input)).toEqual(['warning patch-fails']);
  });

  test('in a ServerClass is skipped for a Server that is named directly', () => {
    const rest = [sidero('ServerClass', 'class', { configPatches: [add('/no/parent', 1)] }), sidero('Server', 's1')];
    const pool = `${worker({})}      infrastructureRef: {kind: MetalMachineTemplate, name: m}\n`;
    expect(verdicts(stream(pool, metal(), ...rest))).toEqual(['error patch-fails']);
    expect(
      verdicts(stream(pool, metal({ serverRef: { name: 's1' }, serverClassRef: { name: 'class' } }), ...rest)),
    ).toEqual([]);
  });
});

test('among hundreds of patches that edit one mapping, each finding names the right one', () => {
  const settings = Array.from({ length: 600 }, (_, index) => add(`/machine/sysctls/k${index}`, '1'));
  const configPatches = [add('/machine/sysctls', {}), ...settings];
  configPatches[300] = add('/machine/nodeTaints', { a: 'b:NoSchedule' });
  const kept = Object.fromEntries(settings.map((_, index) => [`k${index}`, '1']).filter(([key]) => key !== 'k400'));
  configPatches.push(add('/machine/sysctls', kept));
  expect(check(worker({ configPatches })).findings).toMatchObject([
    { code: 'patch-overwritten', message: expect.stringContaining('sysctls.k400, which configPatches[401] of') },
    { code: 'worker-node-taints', path: 'spec.template.spec.configPatches[300]' },
  ]);
});

describe('the floating VIP', () => {
  const serverPatch = { configPatches: [add('/machine/network', NETWORK)] };

  test('fails in the real order, and the two patches in the fix put it on eth0', () => {
    const [{ code, message, fix }] = check(onServer({ configPatches: [VIP] }, serverPatch)).findings;
    expect([code, message]).toEqual([
      'patch-fails',
      expect.stringContaining('until configPatches[0] of Server s1 creates it'),
    ]);
    const [, first, second] = /TalosControlPlane cp: (.*) and in Server s1: (.*)/.exec(fix);
    const mended = onServer({ strategicPatches: [first] }, { strategicPatches: [second] });
    expect(verdicts(mended)).toEqual([]);
    expect(
      objectsOf(succeed(talosHash(['preview', '--template=cp', '--server=s1'], mended)))[0].machine.network.interfaces,
    ).toEqual([
      { interface: 'eth0', dhcp: true, vip: { ip: '10.0.0.9' } },
      { interface: 'eth1', dhcp: true },
    ]);
  });

  test('becomes a nameless interface when merely reordered', () => {
    expect(verdicts(controlPlane({ configPatches: [VIP, add('/machine/network', NETWORK, { order: -1 })] }))).toEqual([
      'error invalid-machine-config',
    ]);
  });

  test("is wiped out by the Server's add", () => {
    const strategicPatches = [network({ interfaces: [{ interface: 'eth0', vip: { ip: '10.0.0.9' } }] })];
    expect(check(onServer({ strategicPatches }, serverPatch)).findings).toMatchObject([
      {
        code: 'patch-overwritten',
        message: expect.stringContaining(
          'wipes out machine.network.interfaces[0].vip.ip, which strategicPatches[0] of TalosControlPlane cp set',
        ),
      },
    ]);
  });
});

test.each([
  [
    'a scalar that is set again',
    { configPatches: [add('/machine/install/disk', '/a'), add('/machine/install/disk', '/b')] },
  ],
  ['a generated branch that is replaced', { configPatches: [add('/machine/install', { disk: '/a' })] }],
  ['an insertion into a list', { configPatches: [add('/machine/certSANs/0', 'a'), add('/machine/certSANs/0', 'b')] }],
  ['an empty patch on one document', { strategicPatches: ['# nothing\n'] }],
  ['hostname.source on 1.12', { talosVersion: 'v1.12', hostname: { source: 'MachineName' } }],
  [
    'a link with DHCP',
    {
      talosVersion: 'v1.12',
      strategicPatches: [typed('LinkConfig', { name: 'eth0' }), typed('DHCPv4Config', { name: 'eth0' })],
    },
  ],
  [
    'a link with a default route',
    {
      talosVersion: 'v1.12',
      strategicPatches: [typed('LinkConfig', { name: 'eth0', routes: [{ gateway: '10.0.0.1' }] })],
    },
  ],
  [
    'a JSON patch while HostnameConfig is out of the way',
    {
      talosVersion: 'v1.12',
      strategicPatches: [
        typed('HostnameConfig', { $patch: 'delete' }),
        JSON.stringify([add('/debug', true)]),
        typed('HostnameConfig', { auto: 'stable' }),
      ],
    },
  ],
])('%s is fine', (_, spec) => expect(verdicts(worker(spec))).toEqual([]));

describe('versions', () => {
  const json = (talosVersion) => worker({ talosVersion, configPatches: [add('/debug', true)] });

  test.each([
    ['v1.11', undefined, []],
    ['1.12.3', undefined, ['error json-patch-multidoc']],
    ['v1.12', 'v0.6.10', []],
    ['v1.12', 'v0.6.11', ['error json-patch-multidoc']],
    [undefined, undefined, ['warning json-patch-multidoc']],
    [undefined, '0.6.10', []],
    [undefined, 'v0.7.0-alpha.1', ['error json-patch-multidoc']],
  ])('a JSON patch with talosVersion %s and provider %s', (talosVersion, providerVersion, expected) => {
    expect(verdicts(json(talosVersion), { providerVersion })).toEqual(expected);
  });

  test('the finding says what it took the version from', () => {
    expect(check(json('v1.12')).findings[0].fix).toContain('pass --provider-version');
    expect(check(json(undefined), { providerVersion: 'v0.6.12' }).findings[0].fix).toContain('for provider v0.6.12');
  });

  test('what fails under every provider is an error even with talosVersion unset', () => {
    expect(verdicts(worker({ talosVersion: undefined, configPatches: [add('/no/parent', 1)] }))).toEqual([
      'error patch-fails',
    ]);
  });

  test('hostname.source with talosVersion unset depends on the provider', () => {
    const input = worker({ talosVersion: undefined, hostname: { source: 'MachineName' } });
    expect([undefined, 'v0.6.10', 'v0.6.11'].map((providerVersion) => verdicts(input, { providerVersion }))).toEqual([
      ['warning schema-conflict'],
      [],
      ['error schema-conflict'],
    ]);
  });

  test('a newer Talos gets a note, even with --strict and kinds that we do not know', () => {
    expect(check(patched('v1.15', typed('KubeletConfig', { image: 'a' })), { strict: true })).toMatchObject({
      ok: true,
      findings: [{ severity: 'note' }],
    });
  });
});

describe('a heredoc', () => {
  const inJob = (patch) =>
    stream(
      job(
        `${apply(template({ version: 'v1.12', spec: `strategicPatches:\n  - |\n    ${patch}\n` }))}kubectl delete talosconfigtemplate w`,
      ),
      deployment(),
      RIGHTS,
    );

  test('is judged too', () =>
    expect(verdicts(inJob('machine: {network: {hostname: node-$N}}'))).toEqual(['error schema-conflict']));

  test.each([
    '$WHOLE_PATCH',
    'machine: $MACHINE',
    'machine: {network: {hostname: $MAY_BE_EMPTY}}',
    'machine: {network: {interfaces: [$ENTRY]}}',
    'machine: {$KEY: 1}',
  ])('has no fault in the placeholder of %s', (patch) => expect(verdicts(inJob(patch))).toEqual([]));
});

describe('preview', () => {
  test('takes the newest version that works, when talosVersion is unset', () => {
    const output = succeed(
      talosHash(['preview'], worker({ talosVersion: undefined, configPatches: [add('/debug', true)] })),
    );
    expect(output).toContain('as for Talos 1.11');
    expect(objectsOf(output)[0].debug).toBe(true);
  });

  test('shows the config with placeholders named and secrets redacted', () => {
    const [config] = objectsOf(
      succeed(
        talosHash(
          ['preview', '--template', 'edge-blue'],
          JOB_POOL.replace(
            'type: worker',
            'type: worker\n                        registries: {config: {r: {auth: {password: hunter2}}}}',
          ),
        ),
      ),
    );
    expect(config.machine).toMatchObject({
      token: '<secret:edge-talos/token>',
      install: { disk: '/dev/vda' },
      registries: { config: { r: { auth: { password: '(redacted)' } } } },
    });
  });

  test("applies a class's patches, and a Server's only when asked", () => {
    const input = onServer(
      {},
      { configPatches: [add('/machine/install/disk', '/server')] },
      { configPatches: [add('/machine/install/disk', '/class')] },
    );
    const disk = (...args) =>
      objectsOf(succeed(talosHash(['preview', '--template=cp', ...args], input)))[0].machine.install.disk;
    expect([disk(), disk('--server=s1')]).toEqual(['/class', '/server']);
  });

  test('prints no config that cannot be built', () => {
    expect(talosHash(['preview', '--template=w'], worker({ configPatches: [VIP] }))).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('patch-fails'),
    });
  });

  test.each([
    [['--template=x'], 'TalosConfigTemplate w'],
    [['--template=w', '--server=x'], 'no Server "x"'],
  ])('refuses %j', (args, message) => {
    expect(talosHash(['preview', ...args], worker({}))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describeWith(['talosctl'], 'against talosctl,', () => {
  const talosctl = (cwd, ...args) => run(PROGRAMS.talosctl, args, { cwd, env: { HOME: cwd } });
  let folder;
  beforeAll(() => {
    folder = scratch();
    succeed(
      talosctl(
        folder,
        'gen',
        'config',
        'c',
        'https://c.example:6443',
        '--output-types=worker',
        '--with-docs=false',
        '--with-examples=false',
      ),
    );
  });

  /** talosctl's complaint about a 1.12 worker with these patches. */
  function complaint(patches) {
    const files = scratch(Object.fromEntries(patches.map((patch, index) => [`${index}.yaml`, patch])));
    const flags = patches.flatMap((_, index) => ['--patch', `@${index}.yaml`]);
    const patching = talosctl(
      files,
      'machineconfig',
      'patch',
      join(folder, 'worker.yaml'),
      ...flags,
      '--output',
      'out.yaml',
    );
    if (patching.status !== 0) return patching.stderr;
    const { status, stderr } = talosctl(files, 'validate', '--mode=metal', '--config=out.yaml');
    return status === 0 ? undefined : stderr;
  }

  const resolver = typed('ResolverConfig', { nameservers: [{ address: '1.1.1.1' }] });
  const time = typed('TimeSyncConfig', { ntp: { servers: ['a.example'] } });
  const encryption = { provider: 'luks2', keys: [{ nodeID: {}, slot: 0 }] };
  const volume = (name, fields = { encryption }) => typed('VolumeConfig', { name, ...fields });
  const bond = typed('BondConfig', { name: 'e0', links: ['e1'], bondMode: 'active-backup' });
  const dhcp = typed('DHCPv4Config', { name: 'e0' });
  const key = `${'A'.repeat(43)}=`;
  const tunnel = (endpoint, fields) =>
    typed('WireguardConfig', { name: 'w', privateKey: key, peers: [{ publicKey: key, endpoint }], ...fields });
  const vlan = [
    typed('VLANConfig', { name: 'e0.5', parent: 'e0', vlanID: 5 }),
    typed('DHCPv4Config', { name: 'e0.5' }),
  ];

  test.each([
    ['static hostname', 'schema-conflict', network({ hostname: 'a' })],
    ['stable hostname', 'schema-conflict', machine({ features: { stableHostname: true } })],
    ['searchDomains is', 'schema-conflict', network({ searchDomains: ['a'] }), resolver],
    ['nameservers is', 'schema-conflict', network({ nameservers: ['8.8.8.8'] }), resolver],
    ['disableSearchDomain is', 'schema-conflict', network({ disableSearchDomain: true }), resolver],
    ['cannot be disabled', 'schema-conflict', machine({ time: { disabled: true } }), time],
    ['time servers', 'schema-conflict', machine({ time: { servers: ['b.example'] } }), time],
    ['boot timeout', 'schema-conflict', machine({ time: { bootTimeout: '1m' } }), time],
    ['"STATE"', 'schema-conflict', machine({ systemDiskEncryption: { state: encryption } }), volume('STATE')],
    [
      '"EPHEMERAL"',
      'schema-conflict',
      machine({ systemDiskEncryption: { ephemeral: encryption } }),
      volume('EPHEMERAL'),
    ],
    ['conflicting documents', 'schema-conflict', typed('LinkConfig', { name: 'e0' }), bond, dhcp],
    [
      'conflicting documents',
      'schema-conflict',
      typed('Layer2VIPConfig', { name: '10.0.0.9', link: 'e0' }),
      typed('HCloudVIPConfig', { name: '10.0.0.9', link: 'e0', apiToken: 'a' }),
    ],
    ['at the same time', 'invalid-machine-config', typed('HostnameConfig', { hostname: 'a' })],
    ['hostname', 'invalid-machine-config', typed('HostnameConfig', { auto: 'off' })],
    ['either config section', 'invalid-machine-config', network({ interfaces: [{ dhcp: true }] })],
    ['virtual', 'invalid-machine-config', network({ interfaces: [{ interface: 'e0', vip: { ip: '10.0.0.9' } }] })],
    [
      'arpIPTarget',
      'invalid-machine-config',
      network({
        interfaces: [
          { interface: 'b', bond: { interfaces: ['e0'], mode: 'active-backup', arpIPTarget: ['10.0.0.1'] } },
        ],
      }),
    ],
    [
      'virtual',
      'invalid-machine-config',
      network({ interfaces: [{ interface: 'e0', vlans: [{ vlanId: 5, vip: { ip: '10.0.0.9' } }] }] }),
    ],
    ...[
      ['destination must be', { routes: [{ destination: '0.0.0.0/0', gateway: '10.0.0.1' }] }],
      ['destination must be', { routes: [{ destination: '::/0', gateway: 'fe80::1' }] }],
      ['gateway must be', { routes: [{ destination: '10.0.0.0/8', gateway: '0.0.0.0' }] }],
      ['source must be', { routes: [{ gateway: '10.0.0.1', source: '0.0.0.0' }] }],
      ["no '/'", { addresses: [{ address: '10.0.0.1' }] }],
    ].map(([text, fields]) => [text, 'invalid-machine-config', typed('LinkConfig', { name: 'e0', ...fields }), dhcp]),
    ['bond mode', 'invalid-machine-config', typed('BondConfig', { name: 'e0', links: ['e1'] }), dhcp],
    ['ParseAddr', 'invalid-machine-config', tunnel('a.example:1'), dhcp],
    ['base64', 'invalid-machine-config', machine({ ca: { crt: '${CA}' } })],
    ['grubUseUKICmdline', 'invalid-machine-config', machine({ install: { extraKernelArgs: ['a'] } })],
  ])('we refuse what it refuses with "%s"', (text, code, ...patches) => {
    expect(complaint(patches)).toContain(text);
    const onMetal = stream(
      `${patched('v1.12', ...patches)}      infrastructureRef: {kind: MetalMachineTemplate, name: m}\n`,
      metal(),
    );
    expect(verdicts(onMetal)).toEqual([`error ${code}`]);
  });

  test.each([
    [[], network({ nameservers: ['not-an-address'] }), resolver],
    [[], network({ disableSearchDomain: false }), resolver],
    [[], machine({ features: { stableHostname: false } })],
    [[], machine({ time: { disabled: false, bootTimeout: '0s' } }), time],
    [
      [],
      machine({ systemDiskEncryption: { ephemeral: encryption } }),
      volume('EPHEMERAL', { provisioning: { maxSize: '9GB' } }),
    ],
    [[], network({ nameservers: ['8.8.8.8'], ...NETWORK })],
    [[], typed('HostnameConfig', { auto: 'off', hostname: 'a' })],
    [['warning split-link'], network({ interfaces: [{ interface: 'e0', mtu: 1500 }] }), dhcp],
    [['warning default-dhcp-lost'], typed('VLANConfig', { name: 'e0.5', parent: 'e0', vlanID: 5 })],
    [['warning default-dhcp-lost'], ...vlan],
    [[], ...vlan, typed('LinkConfig', { name: 'e0' })],
    [['warning default-dhcp-lost'], tunnel('10.0.0.1:1', { routes: [{ gateway: '10.1.0.1' }] })],
    [[], tunnel('[fd00::a]:1'), dhcp],
    [['warning split-link'], network({ interfaces: [{ interface: 'e1', dhcp: true }] }), bond],
    [[], network({ interfaces: [{ interface: 'b', ignore: true, bond: { arpIPTarget: ['10.0.0.1'] } }] })],
    [['warning worker-node-taints'], machine({ nodeTaints: { a: 'b:NoSchedule' } })],
  ])('we give %j for what it takes: %s', (expected, ...patches) => {
    expect(complaint(patches)).toBeUndefined();
    expect(verdicts(patched('v1.12', ...patches))).toEqual(expected);
  });

  describe('check --talosctl', () => {
    const validated = (input, ...args) =>
      JSON.parse(
        talosHash(['check', '--talosctl', '--format=json', ...args], input, {
          env: { TALOSCTL_BIN: PROGRAMS.talosctl },
        }).stdout,
      );
    const disk = machine({ install: { disk: '/dev/sda' } });

    test.each([
      ['a heredoc', JOB_POOL],
      ...['v1.8', 'v1.11', 'v1.12'].map((talosVersion) => [
        talosVersion,
        stream(patched(talosVersion, disk), controlPlane({ talosVersion, strategicPatches: [disk] })),
      ]),
    ])('passes %s in both modes', (_, input) => {
      for (const mode of ['metal', 'cloud']) expect(validated(input, `--talos-mode=${mode}`).findings).toEqual([]);
    });

    test('finds what we do not, by mode', () => {
      expect(validated(worker({})).ok).toBe(true);
      expect(validated(worker({}), '--talos-mode=metal').findings).toMatchObject([
        { code: 'talosctl-invalid', severity: 'error', message: expect.stringContaining('install disk') },
      ]);
    });

    test.each([
      machine({ registries: { config: { r: { auth: { pasword: 'hunter2-hunter2' } } } } }),
      machine({ kubelet: { extraMounts: [{ typo: 'hunter2' }] } }),
      network({ interfaces: [{ interface: 'w', wireguard: { privateKey: 'hunter2' } }] }),
    ])('shows no secret of %s', (patch) => {
      const report = validated(patched('v1.11', patch));
      expect(report.ok).toBe(false);
      expect(JSON.stringify(report)).not.toContain('hunter');
    });

    test.each([['the example', readFileSync(join(ROOT, 'examples/pools.rendered.yaml'), 'utf8')], ...publicStreams()])(
      'has no error for %s',
      (_, input) => {
        expect(validated(input).findings.filter(({ severity }) => severity === 'error')).toEqual([]);
      },
    );
  });
});

test('KubeSpanConfig, which talosctl 1.12 does not know, conflicts as the source of 1.13 says', () => {
  expect(
    verdicts(patched('v1.13', network({ kubespan: { enabled: true } }), typed('KubeSpanConfig', { enabled: true }))),
  ).toEqual(['error schema-conflict']);
});
