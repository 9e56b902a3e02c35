import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from '../../src/lib/yaml/encoding.js';
import { flux, helmRelease } from '../support/flux.js';
import { apply, job, JOB_POOL } from '../support/jobs.js';
import { EXECUTABLE, run, scratch, succeed, talosHash } from '../support/programs.js';
import { attempt, deployment, HASH, objectsOf, rendered, stream, template } from '../support/streams.js';

const MIB = 2 ** 20;
const POOL = stream(template(), deployment());
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
const withNote = (note) => template({ spec: `note: ${note}\n` });
const withPatch = (text) => template({ spec: `strategicPatches: [${JSON.stringify(text)}]\n` });
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const laughs = `[&a0 x, ${lines(30, (n) => `&a${n + 1} [*a${n}, *a${n}],`).replaceAll('\n', ' ')}]`;
const doubling = Object.fromEntries([
  ['A0', 'x'],
  ...Array.from({ length: 40 }, (_, n) => [`A${n + 1}`, `$(A${n})$(A${n})`]),
]);

test.each([
  ['the input', 'larger than 128 MiB', () => Buffer.alloc(128 * MIB + 1, '#\n')],
  ['the number of documents', 'more than 1000000 documents', () => '---\n'.repeat(1_000_001)],
  ['a document', 'larger than 16 MiB', () => withNote('x'.repeat(16 * MIB))],
  ['all parsed documents', '32 MiB together', () => `---\n${withNote('x'.repeat(MIB))}`.repeat(33)],
  ['tokens', 'more than 1000000 tokens', () => withNote(`[${'a,'.repeat(500_000)}]`)],
  ['nesting', 'deeper than 200', () => withNote(nested(100_000))],
  ['aliases', 'more than 8 MiB', () => withNote(laughs)],
  ['nesting in a heredoc', 'deeper than 200', () => job(apply(withNote(nested(300))))],
  ['aliases in a patch', 'more than 8 MiB', () => withPatch(`machine: ${laughs}`)],
  ['an environment', 'more than 2 MiB', () => job(apply(), { env: doubling })],
  [
    'shell variables',
    'steps',
    () => job(`A0=x\n${lines(40, (n) => `A${n + 1}=$A${n}$A${n}`)}${apply(withNote('$A40'))}`),
  ],
  ['a script', 'steps', () => job(lines(3000, () => 'kubectl get $X') + lines(3000, (n) => `X=${n}`) + apply())],
  ['nesting in a script', 'nests too deeply', () => job(`${'$('.repeat(20_000)}a${')'.repeat(20_000)}\n${apply()}`)],
])('past the limit on %s, the answer is limit-exceeded', (_, message, make) => {
  const { status, stdout, stderr } = talosHash([], make());
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/^error\[limit-exceeded\]/);
  expect(stderr).toContain(message);
});

test('large charts are within the limits', () => {
  expect(rendered(withNote(nested(190))).names).toHaveLength(1);
  const create = (n) =>
    `p${n}() {\nlocal N=w${n}\nX=$(kubectl get svc)\n${apply(template({ name: '$N', spec: 'note: $X\n' }))}}\np${n}`;
  expect(rendered(job(lines(300, create))).names).toHaveLength(300);
});

test.each([
  ['invalid UTF-8', Buffer.concat([Buffer.from(POOL), Buffer.from([0x23, 0xc3, 0x28])]), 'not valid UTF-8'],
  ['a character cut in half', Buffer.from(`${POOL}# é`).subarray(0, -1), 'not valid UTF-8'],
  ['a NUL byte', `${POOL}\0`, 'NUL byte'],
  ['UTF-16 cut in half', Buffer.from(`\uFEFF${POOL}`, 'utf16le').subarray(0, -1), 'cut short'],
  ['an open quote', withNote('"abc'), 'not valid YAML'],
])('%s is refused in so many words', (_, input, message) => {
  const { status, stdout, stderr } = talosHash([], input);
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test.each([POOL, JOB_POOL])('a stream cut anywhere is refused, or comes out in agreement: %#', (whole) => {
  const outputs = [];
  for (let length = 0; length < whole.length; length += Math.ceil(whole.length / 400))
    outputs.push(attempt(whole.slice(0, length)).text);
  expect(outputs).toContain(undefined);
  for (const text of outputs.filter(Boolean)) expect(attempt(text, { asIs: true }).ok).toBe(true);
});

describe('stdout', () => {
  const large = POOL + '---\n' + '# padding\n'.repeat(200_000);
  const piped = (reader) => {
    const cwd = scratch({ input: large });
    const script = `{ "$NODE" "$EXECUTABLE" <input; echo $? >status; } | { ${reader}; }`;
    const result = run('sh', ['-c', script], { cwd, env: { NODE: process.execPath, EXECUTABLE } });
    return { ...result, status: Number(readFileSync(join(cwd, 'status'), 'utf8')) };
  };

  test('that closes early is a failure', () => {
    expect(piped('head -c 1')).toMatchObject({
      status: 2,
      stderr: 'talos-hash: cannot write the output: broken pipe\n',
    });
  });

  test('that is slow gets everything', () => {
    expect(piped('sleep 1; cat')).toEqual({ status: 0, stdout: rendered(large).text, stderr: '' });
  });
});

describe.each(['__proto__', 'constructor', 'toString', 'hasOwnProperty'])('the key %s', (key) => {
  test('counts in the hash, in a document and in a heredoc', () => {
    const bodies = ['{}', `{${key}: {a: 1}}`, `{${key}: {a: 2}}`].map(withNote);
    const names = bodies.map((body) => rendered(body).names[0]);
    expect(new Set(names).size).toBe(3);
    expect(bodies.map((body) => rendered(job(apply(body))).names[0])).toEqual(names);
  });

  test('is text in a patch, a variable and an annotation', () => {
    const patches = JSON.stringify([
      { op: 'add', path: '/machine/env', value: {} },
      { op: 'add', path: `/machine/env/${key}`, value: 'x' },
    ]);
    const spec = `configPatches: ${patches}\nstrategicPatches: ['machine: {sysctls: {${key}: y}}']\n`;
    const input = template({ metadata: `annotations: {${key}: kept}`, spec });
    expect(Object.entries(rendered(input).objects[0].metadata.annotations)).toContainEqual([key, 'kept']);
    expect(succeed(talosHash(['preview', '--show-secrets'], input)).match(new RegExp(`${key}"?: `, 'g'))).toHaveLength(
      2,
    );
    const env = Object.fromEntries([[key, 'v1.11']]);
    expect(rendered(job(apply(template({ version: `$${key}` })), { env })).names).toEqual([`w-${HASH}`]);
  });

  test('is no option, flag or code', () => {
    const cwd = scratch({ config: `${key}: {strict: true}\n` });
    for (const args of [['--config=config'], [`--${key}`], [`--ignore=${key}`], [key], ['explain', key]])
      expect(talosHash(args, POOL, { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining(key) });
  });
});

describe.each([
  ['a BOM', (text) => `\uFEFF${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['"..."', (text) => `${text.replaceAll('\n---\n', '\n...\n---\n')}...\n`],
  ['"--- # comment"', (text) => text.replace(/^---$/gm, '--- # comment')],
  [
    'directives',
    (text) => `%YAML 1.1\n%TAG !e! tag:example.com,2026:\n${text.replaceAll('\n---\n', '\n...\n%YAML 1.2\n---\n')}`,
  ],
  ['the UTF-16 of PowerShell', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('with %s, the names are those of a clean file', (_, saved) => {
  const blocks = stream(template({ spec: 'strategicPatches:\n- |\n  debug: true\n' }), deployment());
  const namesIn = (args, input, files) => {
    const cwd = scratch(files);
    succeed(talosHash([...args, '--report=report'], input, { cwd }));
    return JSON.parse(readFileSync(join(cwd, 'report'), 'utf8')).templates.map(({ name }) => name);
  };

  test('for a stream', () => {
    const input = blocks + JOB_POOL;
    expect(namesIn([], saved(input))).toEqual(rendered(input).names);
  });

  test('for a config file', () => {
    const config = saved('---\nhashLength: 9\n');
    expect(namesIn(['--config=config'], POOL, { config })).toEqual(rendered(POOL, { hashLength: 9 }).names);
  });

  test('for a HelmRelease', () => {
    const entryOf = (release, output) => {
      const { path } = flux(release, ['--rendered=out', '--write'], { files: { out: output } });
      return objectsOf(decode(readFileSync(path)).text)[0].spec.postRenderers;
    };
    const release = stream(helmRelease(), 'kind: Other\n');
    expect(entryOf(saved(release), blocks)).toEqual(entryOf(release, blocks));
    expect(JSON.stringify(entryOf(release, saved(blocks)))).toContain(rendered(blocks).names[0]);
  });
});
