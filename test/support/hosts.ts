import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT, scratch } from './programs.js';

/** The code blocks under the manual's heading for a host. */
export function snippets(host) {
  const section = ['post-renderer', 'gitops', 'chart-tests']
    .flatMap((page) => readFileSync(join(ROOT, `docs/${page}.md`), 'utf8').split(/^##+ /m))
    .find((text) => text.startsWith(`${host}\n`));
  return [...section.matchAll(/^```\w+\n([^]*?)^```$/gm)].map(([, text]) => text);
}

/** A PATH that has each of `programs` under its key. */
export function pathWith(programs) {
  const folder = scratch();
  for (const [name, program] of Object.entries(programs)) symlinkSync(program, join(folder, name));
  return folder + delimiter + process.env.PATH;
}
