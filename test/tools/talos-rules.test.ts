import { check } from '../../src/index.js';
import { ConfigFailure } from '../../src/talos/config.js';
import { findRule } from '../../src/talos/known-rules.js';
import { describeWith, ROOT, run } from '../support/programs.js';
import { LONG, SEED } from '../support/runs.js';
import { patchedText } from '../support/talos/engine.js';
import { DISK, refusalsOf } from '../support/talos/metal.js';
import { mutatedPatches } from '../support/talos/mutations.js';
import { examplesThat, patchIn } from '../support/talos/rule-examples.js';
import { VALID_PATCHES } from '../support/talos/valid-patches.js';
import { talosctlComplaint, talosctlGenerate, talosctlVerdict } from '../support/talosctl.js';

/** Our engine, which talos-engine.test.ts holds to talosctl, saves one of its two runs. */
function complaintOf({ type, contract, patches }) {
  try {
    return talosctlComplaint(patchedText(talosctlGenerate(type, contract), patches));
  } catch (error) {
    if (error instanceof ConfigFailure) return talosctlVerdict(type, contract, patches);
    throw error;
  }
}

const forTalosctl = (outcome) => examplesThat(outcome).filter(([, , { suitsTalosctl }]) => suitsTalosctl);
const isTalosOwn = (rule) => ['invalid-machine-config', 'schema-conflict'].includes(findRule(rule).code);

test('the lists of rules and versions, and the table in the manual, are current', () => {
  const result = run(process.execPath, ['scripts/generate-talos.mjs', '--check'], { cwd: ROOT });
  expect(result).toMatchObject({ stderr: '', status: 0 });
});

describeWith(['talosctl'], 'talosctl', () => {
  test.each(forTalosctl('fails').filter(([rule]) => isTalosOwn(rule)))(
    'refuses %s, example %i, until the fix is applied',
    (_, __, example) => {
      expect(complaintOf(example)).toEqual(expect.any(String));
      const patch = patchIn(check(example.streamWith()).findings[0]);
      if (patch) expect(talosctlVerdict(example.type, example.contract, [...example.patches, patch])).toBeUndefined();
    },
  );

  test.each(forTalosctl('passes').filter(([rule]) => isTalosOwn(rule)))(
    'takes the passing %s, example %i',
    (_, __, example) => {
      expect(complaintOf(example)).toBeUndefined();
    },
  );

  test('sees none of the faults that our other rules are for', () => {
    const examples = forTalosctl('fails')
      .filter(([rule]) => !isTalosOwn(rule))
      .map(([, , example]) => example);
    // It takes them all at once, but for those that clash with each other.
    const isLegacy = ({ patches }) => patches.every((patch) => !patch.includes('kind:'));
    for (const type of ['worker', 'controlplane']) {
      const patches = examples.filter((each) => each.type === type && isLegacy(each)).flatMap((each) => each.patches);
      expect(complaintOf({ type, contract: 12, patches })).toBeUndefined();
    }
    for (const example of examples.filter((each) => !isLegacy(each))) expect(complaintOf(example)).toBeUndefined();
  });

  const count = LONG ? 1000 : 30;

  test(`and we agree on ${count} mutated patches: no false refusal, and 98% of its refusals found`, () => {
    if (LONG) {
      for (const { patch } of VALID_PATCHES)
        expect(talosctlVerdict('controlplane', 12, [DISK, JSON.stringify(patch)])).toBeUndefined();
    }
    // The ordinary run takes an even sample, so that it meets many kinds.
    const cases = mutatedPatches(SEED, 1000)
      .filter((_, index) => index % Math.floor(1000 / count) === 0)
      .slice(0, count);
    const results = cases.map(({ type, patch }) => ({
      patch,
      theirs: talosctlVerdict(type, 12, [DISK, patch]),
      ours: refusalsOf(type, [patch])[0],
    }));
    const refused = results.filter(({ theirs }) => theirs);
    const missed = refused.filter(({ ours }) => !ours);
    if (LONG) process.stderr.write(`${JSON.stringify({ count, refused: refused.length, missed: missed.length })}\n`);
    expect(results.filter(({ ours, theirs }) => ours && !theirs)).toEqual([]);
    expect(missed.slice(Math.floor(refused.length / 50))).toEqual([]);
    expect(Math.min(refused.length, count - refused.length)).toBeGreaterThan(count / 5);
  }, 1_800_000);
});
