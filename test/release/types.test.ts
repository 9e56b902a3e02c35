import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run, scratch } from '../support/programs.js';

const PROGRAM = `
import { render, type Options, type Pin } from './types/index.js';
const pins: Pin[] = [];
const options: Options = { kinds: ['TalosConfigTemplate'], hashLength: 8, keep: false, ignore: ['label'], pins };
render('', options);
// @ts-expect-error: a number is wanted
render('', { hashLength: '8' });
`;

test('the published types need no other package, since every dependency is bundled', () => {
  const cwd = scratch({ 'program.ts': PROGRAM });
  cpSync(join(ROOT, 'dist/types'), join(cwd, 'types'), { recursive: true });
  const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--lib', 'es2022'];
  expect(run(process.execPath, [...tsc, '--module', 'node16', 'program.ts'], { cwd })).toMatchObject({
    status: 0,
    stdout: '',
  });
});
