import { delimiter, join } from 'node:path';
import { UsageError } from '../../lib/errors.js';
import { listAt, stringAt, stringsAt, type Json } from '../../lib/json.js';
import { valuesOf, type HelmFlag } from './arguments.js';
import type { PostRender } from './relay.js';
import { decode } from '../../lib/yaml/encoding.js';
import { readValues } from '../../lib/yaml/values.js';
import { files } from '../files.js';
import { runProgram } from '../program.js';

const GO_PLATFORM = {
  os: process.platform === 'win32' ? 'windows' : process.platform,
  arch: process.arch === 'x64' ? 'amd64' : process.arch,
};

function findPlugin(name: string, pluginFolders: string): { folder: string; manifest: Json } {
  for (const parent of pluginFolders.split(delimiter).filter((each) => files.exists(each))) {
    for (const folder of files.list(parent).map((entry) => join(parent, entry))) {
      const file = join(folder, 'plugin.yaml');
      const [manifest = null] = files.exists(file) ? readValues(decode(files.read(file)).text) : [];
      if (stringAt(manifest, 'name') === name && stringAt(manifest, 'type') === 'postrenderer/v1')
        return { folder, manifest };
    }
  }
  throw new UsageError(
    `--post-renderer: Helm 4 takes the name of a post-renderer plugin, and has none called "${name}"`,
  );
}

/** As Helm does, picks the plugin's most specific command for this platform, and expands the variables in it. */
function pluginCommand(name: string, pluginFolders: string): { words: string[]; env: Record<string, string> } {
  const { folder, manifest } = findPlugin(name, pluginFolders);
  const { os, arch } = GO_PLATFORM;
  const commands = listAt(manifest, 'runtimeConfig', 'platformCommand');
  const platformOf = (each: Json): string => ['os', 'arch'].map((key) => stringAt(each, key)?.toLowerCase()).join('/');
  const [command] = [`${os}/${arch}`, `${os}/`, '/'].flatMap((wanted) =>
    commands.filter((each) => platformOf(each) === wanted),
  );
  if (!command)
    throw new UsageError(`the post-renderer ${name} is no program for this platform, so it cannot run before ours`);

  const env: Record<string, string> = { HELM_PLUGIN_NAME: name, HELM_PLUGIN_DIR: folder };
  const expand = (word: string): string =>
    word.replace(/\$(?:\{([^}]*)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
      const variable = braced ?? bare ?? '';
      return env[variable] ?? process.env[variable] ?? '';
    });
  return {
    words: [...(stringAt(command, 'command') ?? '').split(' '), ...stringsAt(command, 'args')].map(expand),
    env,
  };
}

/**
 * Runs the post-renderer that `--post-renderer` names. Helm takes only one, which has to be ours, so we run the user's
 * as Helm would have. `pluginFolders` is undefined for Helm 3.
 */
export function userPostRenderer(flags: readonly HelmFlag[], pluginFolders: string | undefined): PostRender {
  const name = valuesOf(flags, 'post-renderer').at(-1);
  if (!name) return (stream) => Promise.resolve(stream);
  if (/(^|\/)talos-hash(\.js)?$/.test(name))
    throw new UsageError('upgrade does the renaming itself: drop --post-renderer, and give its arguments as flags');
  const { words, env } = pluginFolders === undefined ? { words: [name], env: {} } : pluginCommand(name, pluginFolders);
  const [file = '', ...args] = [...words, ...valuesOf(flags, 'post-renderer-args')];
  return async (input) => {
    const output = await runProgram({ file }, args, `the post-renderer ${name}`, { input, env });
    // Empty output would look like a chart that removes every pool.
    if (output.trim() === '' && input.trim() !== '') throw new UsageError(`the post-renderer ${name} printed nothing`);
    return output;
  };
}
