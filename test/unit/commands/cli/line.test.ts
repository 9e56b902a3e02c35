import { parseLine } from '../../../../src/commands/cli/command.js';
import { ALL_NAMESPACES_FLAG, CLUSTER_FLAGS } from '../../../../src/commands/cli/connect.js';
import { hasTwoOperands } from '../../../../src/commands/cli/helm-line.js';

const flags = { ...ALL_NAMESPACES_FLAG, ...CLUSTER_FLAGS };

test.each(['-n a', '-na', '-An a', '--namespace a', '--namespace=b -n a'])('%s names the namespace a', (line) => {
  expect(parseLine(line.split(' '), { flags }).last('namespace')).toBe('a');
});

test('--kube-context is --context, and the last of them wins', () => {
  expect(parseLine(['--context=a', '--kube-context', 'b'], { flags }).last('context')).toBe('b');
  expect(parseLine(['--kube-context=b', '--context', 'a'], { flags }).last('context')).toBe('a');
});

test('words after -- are operands, unless the command passes them on', () => {
  const words = ['a', '--', '-n'];
  expect(parseLine(words, { flags })).toMatchObject({ operands: ['a', '-n'], passedOn: [] });
  expect(parseLine(words, { flags, passesOn: true })).toMatchObject({ operands: ['a'], passedOn: ['-n'] });
});

test.each([
  ['prod ./chart', true],
  ['-n a --atomic prod -fcommon ./chart', true],
  ['--context=a prod ./chart -f values.yaml', true],
  ['rendered.yaml -n a --kube-context b', false],
  ['- --timeout 5s -- --set a=b c', false],
])('has "%s" two operands? %s', (line, expected) => {
  expect(hasTwoOperands(line.split(' '), flags)).toBe(expected);
});
