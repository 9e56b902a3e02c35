import { lookupArguments } from '../../../../src/commands/cli/gitops.js';

test("a chart's lookup gets plan's context, and none in a pod, which has no kubeconfig", () => {
  const always = ['--dry-run=server', '--is-upgrade'];
  expect(lookupArguments({ context: 'a', kubeconfig: 'b' })).toEqual([...always, '--kube-context=a', '--kubeconfig=b']);
  expect(lookupArguments({})).toEqual(always);
});
