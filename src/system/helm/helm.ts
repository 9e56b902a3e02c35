import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../lib/errors.js';
import { EMPTY_STREAM } from '../../render/helm-refusal.js';
import { type PostRender, withRelay } from './relay.js';
import { runProgram } from '../program.js';
import { withScratch } from '../scratch.js';
import type { ChartFiles } from './chart.js';

/** The arguments of one `helm template`, such as `{ chart: './pools', release: 'prod', args: ['--set=a=1'] }`. */
export interface ChartRender {
  chart: string;
  /** Set for a chart that is in memory. `chart` is then only its name, for messages. */
  files?: ChartFiles;
  release?: string | undefined;
  namespace?: string | undefined;
  /** A values file. */
  values?: string | undefined;
  /** Further arguments for Helm. */
  args: readonly string[];
  /** What `--values=-` reads. */
  input?: string;
  timeZone?: string;
}

/**
 * The Helm commands that change no cluster. An error of Helm's is a ProgramRefusal. A Helm that is missing, killed or
 * too slow gives a plain UsageError.
 */
export interface Helm {
  version(): Promise<string>;
  template(render: ChartRender): Promise<string>;
  /** What Helm 4 hands to a post-renderer, which is not what `helm template` prints. */
  postRendererInput(render: ChartRender): Promise<string>;
  /** A chart as an archive: `package` takes a folder, and `pull` a reference. */
  archive(verb: 'package' | 'pull', chart: string, args: readonly string[]): Promise<Buffer>;
}

async function version(): Promise<string> {
  return (await runProgram('helm', ['version', '--short'], 'helm version')).trim();
}

function template(
  { chart, files, release, namespace, values, args, input, timeZone }: ChartRender,
  env: Record<string, string> = {},
): Promise<string> {
  const flags = [
    ...(namespace === undefined ? [] : [`--namespace=${namespace}`]),
    // Helm reads this flag as a line of CSV.
    ...(values === undefined ? [] : [`--values="${values.replaceAll('"', '""')}"`]),
  ];
  const what = `helm template of ${chart}${values === undefined ? '' : ` with ${values}`}`;
  const run = (path: string): Promise<string> =>
    runProgram('helm', ['template', ...(release === undefined ? [] : [release]), path, ...flags, ...args], what, {
      input,
      env: { ...env, ...(timeZone && { TZ: timeZone }) },
    });
  return files ? withScratch(Object.fromEntries(files), run) : run(chart);
}

/** The folders in which Helm looks for plugins, as a list like PATH. */
export async function pluginFolders(): Promise<string> {
  return (await runProgram('helm', ['env', 'HELM_PLUGINS'], 'helm env')).replace(/\r?\n$/, '');
}

async function postRendererInput(render: ChartRender): Promise<string> {
  let input = '';
  const capture: PostRender = (stream) => {
    input = stream;
    return Promise.resolve(EMPTY_STREAM);
  };
  await withRelay(await pluginFolders(), capture, ({ args, env }) =>
    template({ ...render, args: [...render.args, ...args] }, env),
  );
  return input;
}

function archive(verb: 'package' | 'pull', chart: string, args: readonly string[]): Promise<Buffer> {
  return withScratch({}, async (folder) => {
    await runProgram('helm', [verb, ...args, `--destination=${folder}`, '--', chart], `helm ${verb} of ${chart}`);
    const name = readdirSync(folder).find((each) => each.endsWith('.tgz'));
    if (name === undefined) throw new UsageError(`helm ${verb} of ${chart} gave no archive`);
    return readFileSync(join(folder, name));
  });
}

export const helm: Helm = { archive, version, template, postRendererInput };
