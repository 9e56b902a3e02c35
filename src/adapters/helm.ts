import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { ChartRender, Helm } from '../ports/programs.js';
import { runProgram } from './program.js';
import { withScratch } from './scratch.js';

async function version(): Promise<string> {
  return (await runProgram('helm', ['version', '--short'], 'helm version')).trim();
}

function template(
  { chart, release, namespace, values, args, input, timeZone }: ChartRender,
  env: Record<string, string> = {},
): Promise<string> {
  const flags = [
    ...(namespace === undefined ? [] : [`--namespace=${namespace}`]),
    // Helm reads this flag as a line of CSV.
    ...(values === undefined ? [] : [`--values="${values.replaceAll('"', '""')}"`]),
  ];
  const what = `helm template of ${chart}${values === undefined ? '' : ` with ${values}`}`;
  return runProgram('helm', ['template', ...(release === undefined ? [] : [release]), chart, ...flags, ...args], what, {
    input,
    env: { ...env, ...(timeZone && { TZ: timeZone }) },
  });
}

/** Helm 4 takes only a plugin, so this lends it one that keeps a copy. */
async function postRendererInput(render: ChartRender): Promise<string> {
  const copy =
    "const fs = require('fs'), text = fs.readFileSync(0); fs.writeFileSync(process.env.TALOS_HASH_COPY, text); console.log('#')";
  const plugin = {
    apiVersion: 'v1',
    type: 'postrenderer/v1',
    name: 'talos-hash-copy',
    version: '1.0.0',
    runtime: 'subprocess',
    runtimeConfig: { platformCommand: [{ command: 'node', args: ['-e', copy] }] },
  };
  // The user's own plugins stay in reach, since one of them may download the chart.
  const ownPlugins = (await runProgram('helm', ['env', 'HELM_PLUGINS'], 'helm env')).trim();
  return withScratch({ 'plugins/copy/plugin.yaml': JSON.stringify(plugin), 'copy.yaml': '' }, async (folder) => {
    const env = {
      HELM_PLUGINS: [join(folder, 'plugins'), ownPlugins].join(delimiter),
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      TALOS_HASH_COPY: join(folder, 'copy.yaml'),
    };
    await template({ ...render, args: [...render.args, `--post-renderer=${plugin.name}`] }, env);
    return readFileSync(env.TALOS_HASH_COPY, 'utf8');
  });
}

export const helm: Helm = { version, template, postRendererInput };
