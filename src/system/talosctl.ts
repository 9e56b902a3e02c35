import { join } from 'node:path';
import { runProgram, tryProgram } from './program.js';
import { withScratch } from './scratch.js';

/** The installed talosctl. It is only asked about local files, and never contacts a node. */
export interface Talosctl {
  /** Such as `v1.12.3`. */
  version(): Promise<string>;
  /** Returns talosctl's error text, which may quote secrets, or undefined if the config is valid. */
  validate(config: string, mode: string): Promise<string | undefined>;
}

async function version(): Promise<string> {
  return (
    /v\d+\.\d+\S*/.exec(await runProgram('talosctl', ['version', '--client', '--short'], 'talosctl version'))?.[0] ?? ''
  );
}

/** talosctl cannot read a config from a pipe. */
function validate(text: string, mode: string): Promise<string | undefined> {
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

export const talosctl: Talosctl = { version, validate };
