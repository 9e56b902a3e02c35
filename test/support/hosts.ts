import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT, scratch } from './programs.js';

/** The code blocks under one heading of docs/hosts.md. */
export function snippets(host) {
  const section = readFileSync(join(ROOT, 'docs/hosts.md'), 'utf8')
    .split(/^## /m)
    .find((text) => text.startsWith(`${host}\n`));
  return [...section.matchAll(/^```\w+\n([^]*?)^```$/gm)].map(([, text]) => text);
}

/** A PATH that has each of `programs` under its key. */
export function pathWith(programs) {
  const folder = scratch();
  for (const [name, program] of Object.entries(programs)) symlinkSync(program, join(folder, name));
  return folder + delimiter + process.env.PATH;
}
