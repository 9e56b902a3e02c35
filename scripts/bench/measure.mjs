import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';

const tools =
  process.env.TALOS_HASH_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'talos-hash/tools');
const TIME = join(tools, 'bench/bin/time');
export const COMMANDS = {
  'talos-hash': [process.execPath, fileURLToPath(new URL('../../dist/talos-hash.js', import.meta.url))],
  node: [process.execPath, '-e', '0'],
  yq: [join(tools, 'bench/bin/yq'), '.'],
  kustomize: [join(tools, 'hosts/bin/kustomize'), 'build', '.'],
};
const missing = [TIME, ...Object.values(COMMANDS).map(([program]) => program)].find((program) => !existsSync(program));
if (missing) {
  console.error(`${missing} is missing: run "sh scripts/install-tools.sh bench"`);
  process.exit(2);
}

export const FOLDER = mkdtempSync(join(tmpdir(), 'talos-hash-bench-'));
process.on('exit', () => rmSync(FOLDER, { recursive: true }));

/** Runs one of the commands in FOLDER, from input.yaml to output.yaml. */
export function measure(name) {
  const [input, output] = [openSync(join(FOLDER, 'input.yaml')), openSync(join(FOLDER, 'output.yaml'), 'w')];
  // Extra certificates triple Node's start-up.
  const env = { NODE_EXTRA_CA_CERTS: undefined };
  const started = performance.now();
  const { exitCode: status, stderr } = execaSync(TIME, ['-qf', '%M', '-o', 'memory', ...COMMANDS[name]], {
    cwd: FOLDER,
    env,
    reject: false,
    stdio: [input, output, 'pipe'],
  });
  const ms = performance.now() - started;
  [input, output].forEach((descriptor) => closeSync(descriptor));
  return { status, stderr, ms, mb: Number(readFileSync(join(FOLDER, 'memory'), 'utf8')) / 1000 };
}
