import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_SCHEMA } from '../../src/commands/cli/schema.js';
import { SUBCOMMANDS } from '../../src/commands/cli/subcommands.js';
import { ROOT, succeed, talosHash } from '../support/programs.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const PAGE = read('docs/commands.md');

test('docs/commands.md is current; if not, run "npm run docs"', () => {
  expect(PAGE).toBe(succeed(talosHash(['reference'])));
});

test.each([...SUBCOMMANDS])(
  '%s takes the flags of its example, and the page has all of its help',
  (name, { example }) => {
    const words = /talos-hash ([^|>]*)/.exec(example)[1].trim().split(' ');
    // An unknown flag, or one without its value, is refused before the help is shown.
    const help = succeed(talosHash([...words, '--help']));
    expect(help).toContain(`Usage: talos-hash ${name}`);
    expect(help).toContain(`$ ${example}\n`);
    const flags = [...help.matchAll(/^ +(?:-\w, )?--(?!help|version )\S+.*? {2,}(.*)/gm)];
    for (const [, text] of flags) expect(PAGE.replaceAll('\\', '')).toContain(text);
  },
);

test('the package ships the schema', () => {
  expect(JSON.parse(read('dist/config.schema.json'))).toEqual(CONFIG_SCHEMA);
});
