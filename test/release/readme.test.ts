import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { checkout, NPM_ENV } from '../support/checkout.js';
import { HELMS } from '../support/helm.js';
import { describeWith, isolatedEnv, PROGRAMS, ROOT, run, scratch, succeed } from '../support/programs.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const README = read('README.md');
const blocksOf = (language) =>
  [...README.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g'))].map(([, text]) => text);
const [install, plugin, use, testing, ...more] = blocksOf('sh');

describeWith([...HELMS, 'oldestNode'], "the README's commands, in a fresh checkout", () => {
  const newName = /^\+ +name: (.*)/m.exec(blocksOf('diff')[0])[1];
  const prefix = scratch();
  let cwd, installed;
  const shell = (script, env) =>
    succeed(run('sh', ['-ec', script], { cwd, env: { ...NPM_ENV, npm_config_prefix: prefix, ...env } }));
  beforeAll(() => {
    cwd = checkout().path;
    const PATH = dirname(PROGRAMS.oldestNode) + delimiter + process.env.PATH;
    installed = shell(`exec 2>&1; node --version\n${install}`, { PATH, npm_config_loglevel: 'warn' });
  });

  test('give no engine warning on the oldest Node', () => {
    expect(installed).toMatch(/^v20\.12\./);
    expect(installed).not.toContain('EBADENGINE');
  });

  test('run the example', () => expect(installed).toContain(`name: ${newName}\n`));

  test.each(HELMS)('work with %s', (version) => {
    const bin = scratch();
    symlinkSync(PROGRAMS[version], join(bin, 'helm'));
    const PATH = [bin, join(prefix, 'bin'), process.env.PATH].join(delimiter);
    const output = shell((version === 'helm4' ? plugin : '') + use, { ...isolatedEnv(), PATH });
    expect(output).toContain(`name: ${newName}\n`);
    expect(output).toMatch(new RegExp(`demo-general +${newName} `));
  });
});

test("the README's other commands are the ones that CI runs", () => {
  expect(more).toEqual([]);
  expect(read('.ci/run')).toContain(testing.replaceAll(' && ', '\n'));
});

describe.each(['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)])('%s', (page) => {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

  test('is listed in the README, and its links lead somewhere', () => {
    expect(page === 'README.md' || README.includes(`](${page})`)).toBe(true);
    for (const [, target, anchor] of read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const file = target ? join(dirname(page), target) : page;
      expect([file, existsSync(join(ROOT, file))]).toEqual([file, true]);
      if (anchor) expect(anchorsOf(file)).toContain(anchor);
    }
  });
});
