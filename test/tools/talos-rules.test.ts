import { describeWith, ROOT, run } from '../support/programs.js';
import { complaintOf, forTalosctl, isTalosOwn, testRules } from '../support/talos/agreement.js';
import { LIBRARY } from '../support/talos/engine.js';

test('the lists of rules and versions, and the table in the manual, are current', () => {
  const result = run(process.execPath, ['scripts/generate-talos.mjs', '--check'], { cwd: ROOT });
  expect(result).toMatchObject({ stderr: '', status: 0 });
});

describeWith(['talosctl'], 'talosctl', () => {
  testRules(LIBRARY);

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
});
