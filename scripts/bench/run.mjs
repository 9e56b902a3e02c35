// Whole-process medians and peak memory, beside bare Node, yq and kustomize. Arguments choose inputs by name.
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { amongDefinitions, jobPool, KUSTOMIZATION, largeSpec, lightPools, pools, strategicPatches } from './inputs.mjs';
import { COMMANDS, FOLDER, measure } from './measure.mjs';

const OURS = 'talos-hash';

const judged = (value, unit, bound, target, isMet) =>
  `${value.toFixed(2)} ${unit} (target: ${bound} ${target}${isMet ? '' : ', **missed**'})`;
const atMost = (target, value, unit) => judged(value, unit, 'at most', target, value <= target);
const atLeast = (target, value, unit) => judged(value, unit, 'at least', target, value >= target);

// Each target gets the results for its own input, and those for all inputs so far.
const times = (peer, most) => (own) => atMost(most, own[OURS].ms / own[peer].ms, `times ${peer}`);
const speedup = (own) => own.kustomize.ms / own[OURS].ms;
const faster = (least) => (own) => atLeast(least, speedup(own), 'times faster than kustomize');
const quoted = (own) => `${speedup(own).toFixed(2)} times faster than kustomize`;
const memory = (most) => (own) => atMost(most, own[OURS].mb, 'MB');

/** An input that is ten times another. Linear growth stays under 12, and quadratic growth would be near 100. */
function tenTimes(tenth, make) {
  const growth = (key, what) => (own, all) => atMost(12, own[OURS][key] / all[tenth][OURS][key], `times the ${what}`);
  return { make, runs: 3, needs: tenth, targets: [growth('ms', `time of ${tenth}`), growth('mb', 'memory')] };
}

const ALL = ['node', 'yq', 'kustomize'];
const INPUTS = {
  'job-pool': { make: jobPool, runs: 31, beside: ['node', 'yq'], targets: [times('node', 2.4)] },
  '100-pools': { make: () => pools(100), runs: 15, beside: ALL, targets: [times('kustomize', 0.9)] },
  '100-light-pools': { make: () => lightPools(100), runs: 15, beside: ALL, targets: [times('kustomize', 1.75)] },
  '4mb-crds': { make: () => amongDefinitions(4), runs: 7, beside: ALL, targets: [faster(15), memory(100)] },
  '1000-pools': { make: () => pools(1000), runs: 3, beside: ALL, targets: [faster(8)] },
  '1000-light-pools': { make: () => lightPools(1000), runs: 3, beside: ALL, targets: [quoted] },
  '1000-patches': { make: () => strategicPatches(1000), runs: 3 },
  '100kb-spec': { make: () => largeSpec(100), runs: 3 },
  '10000-pools': tenTimes('1000-pools', () => pools(10_000)),
  '40mb-crds': tenTimes('4mb-crds', () => amongDefinitions(40)),
  '10000-patches': tenTimes('1000-patches', () => strategicPatches(10_000)),
  '1mb-spec': tenTimes('100kb-spec', () => largeSpec(1000)),
};

function measureJob(name) {
  const { status, stderr, ms, mb } = measure(name);
  const renames = name === OURS || name === 'kustomize';
  const renamed = /configRef:\n.*\n.*\n +name: \S+-\w{6,}\n/.test(readFileSync(join(FOLDER, 'output.yaml'), 'utf8'));
  if (status !== 0 || (renames && !renamed)) throw new Error(`${name} did not do the job: ${stderr}`);
  return { ms, mb };
}

const median = (numbers) => numbers.sort((left, right) => left - right)[numbers.length >> 1];
const summary = (taken) => ({ ms: median(taken.map(({ ms }) => ms)), mb: Math.max(...taken.map(({ mb }) => mb)) });
/** A program that takes longer than this runs once. */
const SLOW_MS = 15_000;

const asked = process.argv.slice(2).flatMap((name) => [name, INPUTS[name]?.needs]);
const unknown = process.argv.slice(2).find((name) => !Object.hasOwn(INPUTS, name));
if (unknown !== undefined) {
  console.error(`There is no input "${unknown}". Choose from: ${Object.keys(INPUTS).join(' ')}`);
  process.exit(2);
}
const results = {};
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}\n`);
console.log(`| Input | Size | ${Object.keys(COMMANDS).join(' | ')} | Result |\n|${'---|'.repeat(7)}`);
for (const [name, { make, runs, beside = [], targets = [] }] of Object.entries(INPUTS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  const text = make();
  for (const [file, content] of Object.entries({ ...KUSTOMIZATION, 'input.yaml': text }))
    writeFileSync(join(FOLDER, file), content);
  // In turns, so that a change in the machine's load hits every program alike.
  const programs = [OURS, ...beside];
  const samples = new Map(programs.map((program) => [program, []]));
  for (let run = 0; run < runs; run++) {
    for (const [program, taken] of samples) if (!(taken[0]?.ms > SLOW_MS)) taken.push(measureJob(program));
  }
  const own = (results[name] = Object.fromEntries([...samples].map(([program, taken]) => [program, summary(taken)])));
  const cells = Object.keys(COMMANDS).map((program) =>
    own[program] ? `${own[program].ms.toFixed(0)} ms, ${own[program].mb.toFixed(0)} MB` : '',
  );
  const verdicts = targets.map((target) => target(own, results));
  console.log(`| ${name} | ${(text.length / 1000).toFixed(0)} kB | ${cells.join(' | ')} | ${verdicts.join('; ')} |`);
}
