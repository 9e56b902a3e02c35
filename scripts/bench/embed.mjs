// `helm template` of examples/pools beside its embedded copy: whole-process medians of wall and CPU time.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';

const tools =
  process.env.TALOS_HASH_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'talos-hash/tools');
const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const RUNS = { 3: 31, 100: 7, 1000: 3 };

const folder = mkdtempSync(join(tmpdir(), 'talos-hash-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const env = { HOME: folder, KUBECONFIG: join(folder, 'none'), HELM_BIN: join(tools, 'helm3/bin/helm') };
const [original, embedded] = [inProject('examples/pools'), join(folder, 'embedded')];
execaSync(process.execPath, [inProject('dist/talos-hash.js'), 'embed', original, '--output', embedded], {
  env,
  extendEnv: false,
});

function measure(helm, chart, count) {
  const args = ['-qf', '%U %S', '-o', 'time', join(tools, helm, 'bin/helm'), 'template', chart, '--values=values.json'];
  const started = performance.now();
  const { stdout, stderr } = execaSync(join(tools, 'bench/bin/time'), args, {
    cwd: folder,
    env,
    extendEnv: false,
    maxBuffer: 2 ** 28,
  });
  const wall = performance.now() - started;
  const renamed = stdout.split('talos-hash/digest').length - 1;
  if (renamed !== (chart === embedded ? count : 0)) throw new Error(`${chart} did not do the job: ${stderr}`);
  const [user, system] = readFileSync(join(folder, 'time'), 'utf8').split(' ').map(Number);
  return { wall, cpu: 1000 * (user + system) };
}

const median = (numbers) => numbers.sort((left, right) => left - right)[numbers.length >> 1];
const verdict = (value, limit, unit) => `${value.toFixed(2)} ${unit}${value <= limit ? '' : ' (**missed**)'}`;

console.log(
  `${cpus().length} x ${cpus()[0].model}\n\n| Helm | Pools | Original | Embedded | Result |\n|${'---|'.repeat(5)}`,
);
for (const helm of ['helm3', 'helm4']) {
  const walls = {};
  for (const [key, runs] of Object.entries(RUNS)) {
    const count = Number(key);
    const pool = (index) => ({
      replicas: 3,
      serverClass: 'small',
      installDisk: `/dev/sd${index}`,
      kernelModules: ['drbd'],
    });
    // The chart has two pools of its own.
    const pools = Object.fromEntries(Array.from({ length: count - 2 }, (_, index) => [`pool-${index}`, pool(index)]));
    writeFileSync(join(folder, 'values.json'), JSON.stringify({ pools }));
    // In turns, so that a change in the machine's load hits both alike.
    const rounds = Array.from({ length: runs }, () => [original, embedded].map((chart) => measure(helm, chart, count)));
    const [before, after] = [0, 1].map((index) => ({
      wall: median(rounds.map((round) => round[index].wall)),
      cpu: median(rounds.map((round) => round[index].cpu)),
    }));
    walls[count] = after.wall;
    const results = {
      3: verdict(after.wall / before.wall, 1.5, 'times the original'),
      1000: verdict(after.wall / walls[100], 12, 'times 100 pools'),
    };
    const cells = [before, after].map(({ wall, cpu }) => `${wall.toFixed(0)} ms (CPU ${cpu.toFixed(0)})`);
    console.log(`| ${helm.at(-1)} | ${count} | ${cells.join(' | ')} | ${results[count] ?? ''} |`);
  }
}
