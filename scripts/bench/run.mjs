// Whole-process medians and peak memory, beside bare Node, yq and kustomize. Arguments choose inputs by name.
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import * as inputs from './inputs.mjs';
import { COMMANDS, FOLDER, measure } from './measure.mjs';

const OURS = 'talos-hash';

/** A chart of up to ten pools should take at most this many times as long as `node -e 0`. */
const MAX_TIMES_NODE = 4;
/** A thousand pools should be at least this many times faster than kustomize. */
const MIN_SPEEDUP = 5;
/** For an input ten times as large. Linear growth stays under this, and quadratic growth would be near 100. */
const MAX_GROWTH = 12;

const figure = (value, unit, aim, isMet) =>
  `${value.toFixed(1)} times ${unit}${aim ? ` (aim: ${aim}${isMet ? '' : ', **missed**'})` : ''}`;
const atMost = (aim, value, unit) => figure(value, unit, `at most ${aim}`, value <= aim);

// Each of these makes the last cell of a row, from the results for its input and those for all inputs so far.
const nearNode = (own) => atMost(MAX_TIMES_NODE, own[OURS].ms / own.node.ms, 'Node');
const besideKustomize = (own) => figure(own[OURS].ms / own.kustomize.ms, 'kustomize');
const speedup = (aim) => (own) => {
  const value = own.kustomize.ms / own[OURS].ms;
  return figure(value, 'faster than kustomize', aim && `at least ${aim}`, value >= aim);
};

/** An input that is ten times as large as the one named `tenth`. */
function tenTimes(tenth, make) {
  const ratio = (own, all) => atMost(MAX_GROWTH, own[OURS].ms / all[tenth][OURS].ms, tenth);
  return { make, runs: 3, needs: tenth, ratio };
}

const ALL = ['node', 'yq', 'kustomize'];
const INPUTS = {
  'job-pool': { make: inputs.jobPool, runs: 31, beside: ['node', 'yq'], ratio: nearNode },
  '3-pools': { make: () => inputs.pools(3), runs: 31, beside: ALL, ratio: nearNode },
  '10-pools': { make: () => inputs.pools(10), runs: 31, beside: ALL, ratio: nearNode },
  '100-pools': { make: () => inputs.pools(100), runs: 9, beside: ALL, ratio: besideKustomize },
  '1000-pools': { make: () => inputs.pools(1000), runs: 3, beside: ALL, ratio: speedup(MIN_SPEEDUP) },
  '1000-light-pools': { make: () => inputs.lightPools(1000), runs: 3, beside: ALL, ratio: speedup(MIN_SPEEDUP) },
  '4mb-crds': { make: () => inputs.amongDefinitions(4), runs: 7, beside: ALL, ratio: speedup() },
  '1000-patches': { make: () => inputs.strategicPatches(1000), runs: 3 },
  '1000-alternating': { make: () => inputs.alternatingPatches(1000), runs: 3 },
  '1000-deletions': { make: () => inputs.listDeletions(1000), runs: 3 },
  '100kb-spec': { make: () => inputs.largeSpec(100), runs: 3 },
  '10000-pools': tenTimes('1000-pools', () => inputs.pools(10_000)),
  '40mb-crds': tenTimes('4mb-crds', () => inputs.amongDefinitions(40)),
  '10000-patches': tenTimes('1000-patches', () => inputs.strategicPatches(10_000)),
  '10000-alternating': tenTimes('1000-alternating', () => inputs.alternatingPatches(10_000)),
  '10000-deletions': tenTimes('1000-deletions', () => inputs.listDeletions(10_000)),
  '1mb-spec': tenTimes('100kb-spec', () => inputs.largeSpec(1000)),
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
console.log(`| Input | Size | ${Object.keys(COMMANDS).join(' | ')} | Ratio |\n|${'---|'.repeat(7)}`);
for (const [name, { make, runs, beside = [], ratio }] of Object.entries(INPUTS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  const text = make();
  for (const [file, content] of Object.entries({ ...inputs.KUSTOMIZATION, 'input.yaml': text }))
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
  const result = ratio?.(own, results) ?? '';
  console.log(`| ${name} | ${(text.length / 1000).toFixed(0)} kB | ${cells.join(' | ')} | ${result} |`);
}
