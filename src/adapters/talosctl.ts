import { join } from 'node:path';
import { runProgram, tryProgram } from './program.js';
import { withScratch } from './scratch.js';

export async function talosctlVersion(): Promise<string> {
  return (
    /v\d+\.\d+\S*/.exec(await runProgram('talosctl', ['version', '--client', '--short'], 'talosctl version'))?.[0] ?? ''
  );
}

/** Returns talosctl's complaint, which may quote secrets. It cannot read a config from a pipe. */
export function validateConfig(text: string, mode: string): Promise<string | undefined> {
  return withScratch({ 'config.yaml': text }, async (folder) => {
    const { succeeded, stdout, stderr } = await tryProgram('talosctl', [
      'validate',
      '--mode',
      mode,
      '--config',
      join(folder, 'config.yaml'),
    ]);
    return succeeded ? undefined : stderr || stdout;
  });
}
