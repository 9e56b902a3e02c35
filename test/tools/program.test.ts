import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ProgramTimeout, runProgram, runWithOutputShown, tryProgram } from '../../src/system/program.js';
import { describeWith, EXECUTABLE, isolatedEnv, PROGRAMS, ROOT, run, scratch, talosHash } from '../support/programs.js';

const SH = { file: 'sh' };
const SECRET = 'hunter2-hunter2';
const CHECK = ['check', '--chart', join(ROOT, 'examples/pools')];

test('input and output keep their final newlines, and a failure keeps its output', async () => {
  expect(await tryProgram(SH, ['-c', 'cat; echo no >&2; exit 3'], { input: 'é\r\n\n' })).toEqual({
    succeeded: false,
    stdout: 'é\r\n\n',
    stderr: 'no\n',
  });
});

test('a program may leave its input unread', async () => {
  expect(await runProgram(SH, ['-c', 'echo done'], 'it', { input: 'x'.repeat(2 ** 22) })).toBe('done\n');
});

test.each([
  [SH, ['-c', 'echo "$0"; exit 1', SECRET], 'it failed:\n(it gave no reason)'],
  [SH, ['-c', 'echo "$0" >&2; kill $$', SECRET], 'sh was stopped by SIGTERM'],
  [SH, [`${SECRET}\0`], 'cannot run sh: an argument holds a NUL character'],
  [{ file: './missing' }, [SECRET], 'cannot run ./missing: not found.'],
  [{ file: __filename }, [SECRET], `cannot run ${__filename}: EACCES.`],
])('the error of %j %j holds neither its arguments nor its output', async (program, args, message) => {
  const error = await runProgram(program, args, 'it').catch((thrown) => thrown);
  expect([error.name, error.message, error.cause]).toEqual(['UsageError', message, undefined]);
  expect(JSON.stringify(error)).not.toContain(SECRET);
});

test.each(['wait', 'exit'])(
  'a timeout holds while a child keeps the output open, and its parent does %s',
  async (end) => {
    const file = join(scratch(), 'pid');
    const running = tryProgram(SH, ['-c', `sleep 600 & echo $! >"$0"; ${end}`, file], { timeoutSeconds: 2 });
    try {
      await expect(running).rejects.toThrow(ProgramTimeout);
    } finally {
      process.kill(Number(readFileSync(file, 'utf8')));
    }
  },
);

describe('a tool whose output is shown', () => {
  const withHelm = (file) => jest.replaceProperty(process, 'env', { ...process.env, HELM_BIN: file });
  afterEach(() => jest.restoreAllMocks());

  test.each([
    ['sh', 'exit 1', /^helm -c failed$/],
    ['sh', 'kill $$', /^helm -c failed: SIGTERM$/],
    ['./missing', '', /^helm -c failed: cannot run .\/missing: not found. Install helm, or set HELM_BIN/],
  ])('%s %j fails without its arguments', async (file, script, message) => {
    withHelm(file);
    await expect(runWithOutputShown('helm', ['-c', script, SECRET], { output: 2 })).rejects.toThrow(message);
  });

  test('can be killed', async () => {
    withHelm('sleep');
    const options = { output: 2, kill: AbortSignal.timeout(50) };
    await expect(runWithOutputShown('helm', ['600'], options)).rejects.toThrow(/^helm 600 failed: SIGKILL$/);
  });
});

test('a signal stops the program, removes its folder, and then ends us', () => {
  const [folder, TMPDIR] = [
    scratch({ helm: '#!/bin/sh\necho "$2" >"$0.args"; kill $PPID; exec sleep 600\n' }),
    scratch(),
  ];
  const HELM_BIN = join(folder, 'helm');
  chmodSync(HELM_BIN, 0o755);
  const args = ['embed', join(ROOT, 'examples/pools'), '--output', join(folder, 'out')];
  expect(talosHash(args, '', { env: { HELM_BIN, TMPDIR } })).toEqual({ status: null, stdout: '', stderr: '' });
  const [, destination] = readFileSync(`${HELM_BIN}.args`, 'utf8').trim().split('=');
  expect([destination.startsWith(TMPDIR), existsSync(destination)]).toEqual([true, false]);
});

test('only the commands hold execa, and the notices name it', () => {
  const read = (name) => readFileSync(join(ROOT, 'dist', name), 'utf8');
  // Minifying keeps the name of an option.
  const bundles = ['commands.js', 'render.js', 'index.js'];
  expect(bundles.filter((name) => read(name).includes('stripFinalNewline'))).toEqual(['commands.js']);
  expect(bundles.filter((name) => read(name).includes('child_process'))).toEqual(['commands.js']);
  expect(read('THIRD-PARTY-NOTICES.txt')).toMatch(/^execa 9\.\S+ \(MIT\)\n\nMIT License/m);
});

describeWith(['helm3', 'oldestNode', 'newestNode'], 'the bundled execa', () => {
  const env = () => ({ ...isolatedEnv(), HELM_BIN: PROGRAMS.helm3 });

  test.each(['oldestNode', 'newestNode'])('runs Helm under %s', (node) => {
    expect(run(PROGRAMS[node], [EXECUTABLE, ...CHECK], { env: env() })).toEqual({
      status: 0,
      stdout: expect.stringContaining('release-name-general-'),
      stderr: '',
    });
  });

  test('prints no command line and no output under NODE_DEBUG', () => {
    const { status, stderr } = talosHash(CHECK, '', { env: { ...env(), NODE_DEBUG: 'execa' } });
    expect([status, stderr]).toEqual([0, '']);
  });
});
