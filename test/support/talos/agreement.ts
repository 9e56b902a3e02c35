// Tests in which a talosctl of any minor version judges the patch engine and the rules.
import { check } from '../../../src/index.js';
import { getIn, walk } from '../../../src/lib/json.js';
import { hasPlaceholder } from '../../../src/lib/placeholder.js';
import { ConfigFailure } from '../../../src/talos/config.js';
import { generatedConfig } from '../../../src/talos/generated-config.js';
import { findRule } from '../../../src/talos/known-rules.js';
import { KINDS, legacyShape } from '../../../src/talos/schema/kinds.js';
import { loadConfig } from '../../../src/talos/schema/load.js';
import { patchChains } from '../patch-chains.js';
import { succeed } from '../programs.js';
import { LONG, SEED } from '../runs.js';
import {
  documentsOf,
  NO_CHANGE,
  talosctl,
  talosctlComplaint,
  talosctlGenerate,
  talosctlPatch,
  talosctlVerdict,
} from '../talosctl.js';
import { failureOf, LIBRARY, patched, patchedText } from './engine.js';
import { DISK, refusalsOf } from './metal.js';
import { mutatedPatches } from './mutations.js';
import { examplesThat, patchIn } from './rule-examples.js';
import { validPatches } from './valid-patches.js';

/** The config after the patches, and again after Talos has read it and written it back; or the refusal. */
function ours(base, patches, minor) {
  let configs;
  const failure = failureOf(() => {
    const result = patched(loadConfig(base, minor), patches, minor);
    configs = [result, patched(result, [NO_CHANGE], minor)];
  });
  return { configs, refusal: failure && `${failure.reason}: ${failure.message}` };
}

/** The second run finds what Talos writes and cannot read. After patches that we take, only the long mode pays for it. */
function theirs(base, patches, readsAgain) {
  const runs = [talosctlPatch(base, patches)];
  if (readsAgain && runs[0].status === 0) runs.push(talosctlPatch(runs[0].stdout, [NO_CHANGE]));
  const { status, stderr } = runs.at(-1);
  return status === 0 ? { configs: runs.map(({ stdout }) => documentsOf(stdout)) } : { refusal: stderr };
}

/** Returns both outcomes, once they are seen to agree. */
export function agreed(base, patches, minor = LIBRARY) {
  const our = ours(base, patches, minor);
  const their = theirs(base, patches, LONG || !our.configs);
  if (!our.configs !== !their.configs)
    throw new Error(`only one refuses: ${our.refusal ?? `talosctl: ${their.refusal}`}`);
  expect(our.configs?.slice(0, their.configs.length)).toEqual(their.configs);
  return { our, their };
}

/** Our engine, which the random chains hold to talosctl, saves one of its two runs. */
export function complaintOf({ type, contract, patches }, minor = LIBRARY) {
  try {
    return talosctlComplaint(patchedText(talosctlGenerate(type, contract), patches, minor));
  } catch (error) {
    if (error instanceof ConfigFailure) return talosctlVerdict(type, contract, patches);
    throw error;
  }
}

export const forTalosctl = (outcome, minor = LIBRARY) =>
  examplesThat(outcome).filter(([, , { suitsTalosctl }]) => suitsTalosctl(minor));
export const isTalosOwn = (rule) => ['invalid-machine-config', 'schema-conflict'].includes(findRule(rule).code);

/** `PROGRAMS.talosctl` has to be of Talos 1.`minor`. */
export function testEngine(minor, isLong = LONG) {
  test(`it is talosctl 1.${minor}`, () => {
    expect(succeed(talosctl(['version', '--client', '--short']))).toContain(`v1.${minor}.`);
  });

  const contracts = [...Array(minor + 1).keys()].slice(LONG ? 0 : 8);

  test.each(contracts.flatMap((contract) => ['worker', 'controlplane'].map((type) => [type, contract])))(
    'the generated %s config of 1.%i has the same paths and values',
    (type, contract) => {
      const real = documentsOf(talosctlGenerate(type, contract));
      const base = generatedConfig(type, contract);
      walk(base, (value, path) => {
        if (typeof value !== 'string' || !hasPlaceholder(value)) return;
        expect([path, getIn(real, ...path)]).toEqual([path, expect.stringMatching(/./)]);
        getIn(real, ...path.slice(0, -1))[path.at(-1)] = value;
      });
      expect(base).toEqual(real);
    },
  );

  test('every key that we list is one that Talos knows', () => {
    const everyKey = (shape) => {
      if (shape.type === 'list') return shape.item.type === 'record' ? [everyKey(shape.item)] : null;
      if (shape.type === 'map') return shape.item.type === 'record' ? { a: everyKey(shape.item) } : null;
      if (shape.type !== 'record') return null;
      // The key left out here arrived in a later patch release of 1.12.
      const known = [...shape.fields].filter(
        ([key, { since }]) => since <= minor && (minor > 12 || key !== 'strictCgroupClassOrdering'),
      );
      return Object.fromEntries(known.map(([key, field]) => [key, everyKey(field.shape)]));
    };
    const typed = [...KINDS].filter(([, { since }]) => since <= minor);
    const documents = typed.map(([kind, { shape }]) => {
      const keys = everyKey(shape());
      return { ...keys, apiVersion: 'v1alpha1', kind, ...('name' in keys && { name: kind }) };
    });
    const text = [everyKey(legacyShape()), ...documents].map((document) => JSON.stringify(document)).join('\n---\n');
    const [legacy, ...others] = documentsOf(succeed(talosctlPatch(text, [NO_CHANGE])));
    expect(loadConfig(text, minor)[0]).toEqual(legacy);
    expect(others).toHaveLength(typed.length);
  });

  const count = isLong ? 1000 : 40;

  test(`${count} random chains get the same verdict and the same config`, () => {
    const tally = { applied: 0, refused: 0 };
    const disagreements = [];
    for (const { type, contract, patches } of patchChains(SEED, count, minor)) {
      try {
        const { our } = agreed(talosctlGenerate(type, contract), patches, minor);
        tally[our.configs ? 'applied' : 'refused']++;
        // The base with placeholders may miss a fault, but must not invent one.
        const reason = failureOf(() => patched(generatedConfig(type, contract), patches, minor))?.reason;
        if (our.configs) expect([undefined, 'unknowable']).toContain(reason);
      } catch (error) {
        disagreements.push(`${type} 1.${contract}\n${patches.join('\n=====\n')}\n${error.message}`);
      }
    }
    if (isLong) process.stderr.write(`${JSON.stringify({ ...tally, disagreements: disagreements.length })}\n`);
    expect(disagreements.join('\n\n')).toBe('');
    expect(Math.min(tally.applied, tally.refused)).toBeGreaterThan(count / 5);
  }, 900_000);
}

export function testRules(minor, isLong = LONG) {
  test.each(forTalosctl('fails', minor).filter(([rule]) => isTalosOwn(rule)))(
    'refuses %s, example %i, until the fix is applied',
    (_, __, example) => {
      expect(complaintOf(example, minor)).toEqual(expect.any(String));
      const patch = patchIn(check(example.streamWith()).findings[0]);
      if (patch) expect(talosctlVerdict(example.type, example.contract, [...example.patches, patch])).toBeUndefined();
    },
  );

  test.each(forTalosctl('passes', minor).filter(([rule]) => isTalosOwn(rule)))(
    'takes the passing %s, example %i',
    (_, __, example) => {
      expect(complaintOf(example, minor)).toBeUndefined();
    },
  );

  const count = isLong ? 1000 : 30;

  test(`we agree on ${count} mutated patches: no false refusal, and 98% of its refusals found`, () => {
    if (isLong) {
      for (const { patch } of validPatches(minor))
        expect(talosctlVerdict('controlplane', minor, [DISK, JSON.stringify(patch)])).toBeUndefined();
    }
    // The ordinary run takes an even sample, so that it meets many kinds.
    const cases = mutatedPatches(SEED, 1000, minor)
      .filter((_, index) => index % Math.floor(1000 / count) === 0)
      .slice(0, count);
    const results = cases.map(({ type, patch }) => ({
      patch,
      theirs: talosctlVerdict(type, minor, [DISK, patch]),
      ours: refusalsOf(type, [patch], `v1.${minor}`)[0],
    }));
    const refused = results.filter(({ theirs }) => theirs);
    const missed = refused.filter(({ ours }) => !ours);
    if (isLong) process.stderr.write(`${JSON.stringify({ count, refused: refused.length, missed: missed.length })}\n`);
    expect(results.filter(({ ours, theirs }) => ours && !theirs)).toEqual([]);
    expect(missed.slice(Math.floor(refused.length / 50))).toEqual([]);
    expect(Math.min(refused.length, count - refused.length)).toBeGreaterThan(count / 5);
  }, 1_800_000);
}
