import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, scratch } from './programs.js';

/** Runs a script in a real shell. Its kubectl only records: `calls` holds the arguments, `applied` what was piped in. */
export function runScript(script, env = {}, shell = 'sh') {
  const kubectl =
    'kubectl() { printf "%s\\n" "$*" >>calls; case "$*" in *"-f -") cat >>applied; echo --- >>applied;; esac; }\n';
  const cwd = scratch({ calls: '', applied: '' });
  const { status, stderr } = run(shell, ['-ec', kubectl + script], { env, cwd });
  expect([status, stderr]).toEqual([0, '']);
  return {
    calls: readFileSync(join(cwd, 'calls'), 'utf8').trimEnd().split('\n'),
    applied: readFileSync(join(cwd, 'applied'), 'utf8'),
  };
}
