import { asWords, helmFlagsIn, isFlagOn, takeHelmFlags } from '../../../../src/system/helm/arguments.js';

const KNOWN = helmFlagsIn(`Use the '--set' flag like this:

    $ helm upgrade --set foo=bar

Flags:
      --dry-run string[="client"]   simulate
  -i, --install                     install it
      --set stringArray             set values
  -f, --values strings              values files
      --description string          describe
`);

test.each([
  ['-f a.yaml prod ./chart --yes', '--values=a.yaml', 'prod ./chart --yes'],
  ['-fa.yaml -if b.yaml -f=c.yaml', '--values=a.yaml --install --values=b.yaml --values=c.yaml', ''],
  ['--dry-run prod --dry-run=server', '--dry-run --dry-run=server', 'prod'],
  ['--description --yes --canary a', '--description=--yes', '--canary a'],
  ['--set=a=b --atomic prod', '--set=a=b --atomic', 'prod'],
])('%s', (line, helms, others) => {
  const { flags, rest } = takeHelmFlags(line.split(' '), KNOWN);
  expect([asWords(flags).join(' '), rest.join(' ')]).toEqual([helms, others]);
});

test('a flag without its value is an error', () => {
  expect(() => takeHelmFlags(['prod', '-f'], KNOWN)).toThrow('-f needs a value');
});

test.each([
  ['--dry-run', true],
  ['--dry-run=client', true],
  ['--dry-run=none', false],
  ['--dry-run --dry-run=false', false],
  ['--install', false],
])('%s is a dry run: %s', (line, expected) => {
  expect(isFlagOn(takeHelmFlags(line.split(' '), KNOWN).flags, 'dry-run')).toBe(expected);
});
