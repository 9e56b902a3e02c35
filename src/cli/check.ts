import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { clock } from '../adapters/clock.js';
import { files } from '../adapters/files.js';
import { helm } from '../adapters/helm.js';
import { talosctl } from '../adapters/talosctl.js';
import { UsageError } from '../base/errors.js';
import { check, type CheckRequest } from '../commands/check/check.js';
import type { Finding } from '../findings/finding.js';
import { formatCheck, formatGithub, type FileLine } from '../report/check.js';
import { formatJson } from '../report/json.js';
import { EXIT, type Command } from './command.js';
import { Arguments } from './flags.js';
import { print, readStreams } from './io.js';
import { AS_IS_FLAG, OPTION_FLAGS, optionsFrom } from './options.js';
import { chosenFormat, formatFlag, stdoutPaint } from './output.js';

const FORMATS = ['text', 'json', 'github'] as const;

function namespaceIn(helmArgs: string[]): string | undefined {
  const { namespace } = parseArgs({
    args: helmArgs,
    options: { namespace: { type: 'string', short: 'n' } },
    strict: false,
  }).values;
  return typeof namespace === 'string' ? namespace : undefined;
}

async function sourceFrom(args: Arguments): Promise<CheckRequest['source']> {
  const chart = args.last('chart');
  if (chart !== undefined) {
    if (args.operands.length > 0) throw new UsageError('give either --chart or files, not both');
    return { chart, release: args.last('release'), valuesFiles: args.all('values'), helmArgs: args.passedOn };
  }
  if (args.has('values') || args.has('release') || args.passedOn.length > 0)
    throw new UsageError('--values, --release and arguments after -- need --chart');
  const names = args.operands.length > 0 ? args.operands : ['-'];
  const inputs = await readStreams(names);
  return { streams: inputs.map((input, index) => ({ file: names[index] === '-' ? undefined : names[index], input })) };
}

function validationFrom(args: Arguments): CheckRequest['validation'] {
  const mode = args.last('talos-mode');
  if (mode !== undefined && !args.has('talosctl')) throw new UsageError('--talos-mode needs --talosctl');
  if (mode !== undefined && mode !== 'metal' && mode !== 'cloud')
    throw new UsageError('--talos-mode must be metal or cloud');
  return args.has('talosctl') ? { mode } : undefined;
}

/** A stream line says nothing about the chart file, so only a stream file gets one. */
function locate({ run, source, line }: Finding, chart: string | undefined): FileLine {
  if (chart === undefined && run !== undefined) return { file: run, line: line ?? undefined };
  if (source === null) return {};
  return { file: chart === undefined ? source : join(chart, source.slice(source.indexOf('/') + 1)) };
}

export const command: Command = {
  usage: 'talos-hash check [FILE…]\n       talos-hash check --chart DIR [--values FILE]… [-- HELM ARGUMENTS]',
  flags: {
    chart: { value: 'DIR', help: 'render this chart with helm template, twice' },
    values: { value: 'FILE', help: 'one run for each; repeatable (default: each ci/*-values.yaml)' },
    release: { value: 'NAME', help: 'the release name to render with' },
    ...AS_IS_FLAG,
    talosctl: { help: 'also run talosctl validate on each machine config' },
    'talos-mode': { value: 'metal|cloud', help: 'its mode (default: metal on Sidero, else cloud)' },
    format: formatFlag(FORMATS),
    ...OPTION_FLAGS,
  },
  passesOn: true,
  async run(args) {
    const format = chosenFormat(args, FORMATS);
    const given = optionsFrom(args);
    const options = args.has('chart') ? { ...given, namespace: namespaceIn(args.passedOn) ?? given.namespace } : given;
    const request = { options, validation: validationFrom(args), source: await sourceFrom(args) };
    const report = await check(request, { helm, talosctl, files, clock });
    const chart = args.last('chart');
    if (format === 'text') print(formatCheck(report, await stdoutPaint()));
    else print(format === 'json' ? formatJson(report) : formatGithub(report, (finding) => locate(finding, chart)));
    return report.ok ? EXIT.fine : EXIT.findings;
  },
};
