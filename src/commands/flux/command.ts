import { system } from '../../system/system.js';
import { UsageError } from '../../lib/errors.js';
import { flux, type FluxRequest } from './flux.js';
import { DIGEST_KEY } from '../../gitops/flux/entry-digest.js';
import { DEFAULT_HELM_VERSION } from '../../gitops/flux/post-renderer-input.js';
import { quirksOf } from '../../render/helm-versions.js';
import { formatFindings } from '../../lib/format.js';
import { EXIT, type Command, type ExitStatus } from '../cli/command.js';
import type { Arguments } from '../cli/flags.js';
import { printVerbatim, printError } from '../../system/terminal.js';
import { OPTION_FLAGS, optionsFrom } from '../cli/options.js';

function checkUsage(args: Arguments): void {
  if (args.operands.length !== 1)
    throw new UsageError('flux takes one HelmRelease file; give --values-from once for each further file');
  if (args.has('chart') === args.has('rendered')) throw new UsageError('give either --chart or --rendered');
  if (args.has('write') && args.has('check')) throw new UsageError('give either --write or --check');
  if (args.has('write') && args.operands[0] === '-') throw new UsageError('--write needs a file');
  if (args.has('rendered') && args.passedOn.length > 0) throw new UsageError('arguments after -- need --chart');
}

async function run(args: Arguments): Promise<ExitStatus> {
  checkUsage(args);
  const chart = args.last('chart');
  const request: FluxRequest = {
    file: args.operands[0] ?? '',
    name: args.last('name'),
    valuesFrom: args.all('values-from'),
    source: chart === undefined ? { rendered: args.last('rendered') ?? '' } : { chart, helmArgs: args.passedOn },
    controllerHelm: quirksOf(args.last('helm-version') ?? DEFAULT_HELM_VERSION),
    options: optionsFrom(args),
    mode: args.has('check') ? 'check' : args.has('write') ? 'write' : 'print',
    noDigest: args.has('no-digest'),
  };
  const { ok, findings, output } = await flux(request, system);
  printError(formatFindings(findings));
  if (output !== undefined) printVerbatim(output);
  return ok ? EXIT.fine : EXIT.findings;
}

export const command: Command = {
  usage: 'talos-hash flux HELMRELEASE.yaml (--chart CHART | --rendered FILE) [--write | --check] [-- HELM ARGUMENTS]',
  flags: {
    chart: { value: 'CHART', help: 'render this chart as helm-controller would' },
    rendered: { value: 'FILE', help: "take the chart's output from here, for charts that use lookup" },
    'values-from': { value: 'FILE', help: 'ConfigMaps and Secrets that valuesFrom names; repeatable' },
    name: { value: 'NAME', help: 'which HelmRelease, in a file with several' },
    'helm-version': { value: 'X.Y.Z', help: `the Helm inside the controller (default ${DEFAULT_HELM_VERSION})` },
    write: { help: 'edit the file in place instead of printing it' },
    check: { help: 'exit with 1 when the committed patches are out of date' },
    'no-digest': { help: `do not add the value ${DIGEST_KEY}, which makes Flux retry patches that fail` },
    ...OPTION_FLAGS,
  },
  passesOn: true,
  run,
};
