import { createInterface } from 'node:readline';
import { clock } from '../../system/clock.js';
import { withDeployer } from '../../system/helm/deployer.js';
import { STDIN } from '../../system/files.js';
import { helm } from '../../system/helm/helm.js';
import { whenInterrupted } from '../../system/signals.js';
import { talosctl } from '../../system/talosctl.js';
import { both } from '../../lib/collections.js';
import { UsageError } from '../../lib/errors.js';
import type { Terminal, UpgradeRequest } from './request.js';
import { upgrade } from './upgrade.js';
import { valuesOf } from '../../system/helm/arguments.js';
import { checkReleaseName } from '../../system/helm/records.js';
import { quirksOf } from '../../render/helm-versions.js';
import { readGates } from '../../release/fail-on.js';
import { formatJson, indented, NO_PAINT } from '../../lib/format.js';
import type { UpgradeOutcome } from './text.js';
import { EXIT, type Command, type ExitStatus } from '../cli/command.js';
import { connectTo } from '../cli/connect.js';
import { capacitiesFrom, CAPACITY_FLAG, FAIL_ON_FLAG } from '../cli/effects.js';
import { durationFlag, type Arguments, type Flags } from '../cli/flags.js';
import { CONTEXT_FLAG, destinationOf, parseHelmLine } from '../cli/helm-line.js';
import { isTerminal, print, printError, say, STDERR, STDOUT } from '../../system/terminal.js';
import { OPTION_FLAGS, optionsFrom, SHOW_SECRETS_FLAG } from '../cli/options.js';
import { chosenFormat, formatFlag, stdoutPaint } from '../cli/output.js';
import { stderrProgress } from '../status/progress.js';
import { policyFrom, PRUNE_POLICY_FLAGS } from '../prune/flags.js';
import { STALLED_AFTER_FLAG, stalledAfterFrom } from '../status/flags.js';

const FORMATS = ['text', 'json'] as const;
const ROLL_TIMEOUT = '24h';

const FLAGS: Flags = {
  yes: { help: 'let machines go without being asked' },
  ...FAIL_ON_FLAG,
  canary: { value: 'POOL', help: 'roll this pool first, and the others only once it is current' },
  'rollback-on-stall': { help: 'if the roll stalls, go back to the previous revision' },
  ...STALLED_AFTER_FLAG,
  'roll-timeout': { value: 'DURATION', help: `follow the roll for this long; 0 does not (default ${ROLL_TIMEOUT})` },
  prune: { help: 'afterwards, delete the old templates that nothing uses' },
  ...PRUNE_POLICY_FLAGS,
  ...CAPACITY_FLAG,
  ...SHOW_SECRETS_FLAG,
  format: formatFlag(FORMATS),
  ...OPTION_FLAGS,
  ...CONTEXT_FLAG,
};

const EXITS: Partial<Record<UpgradeOutcome, ExitStatus>> = { declined: EXIT.rolls, error: EXIT.usage };

async function confirm(question: string): Promise<boolean> {
  printError(`${question} [y/N] `);
  // Without a terminal of its own, readline leaves Ctrl-C to be a signal.
  for await (const line of createInterface({ input: process.stdin, terminal: false })) {
    process.stdin.pause();
    return /^y(es)?$/i.test(line.trim());
  }
  return false;
}

function requestFrom(args: Arguments): UpgradeRequest {
  const [release = ''] = args.operands;
  if (args.operands.length !== 2) throw new UsageError('name a release and a chart: talos-hash upgrade RELEASE CHART');
  checkReleaseName(release);
  const rollTimeoutSeconds = durationFlag(args, 'roll-timeout', ROLL_TIMEOUT);
  const needsRoll = ['canary', 'rollback-on-stall'].find((name) => args.has(name));
  if (needsRoll && rollTimeoutSeconds === 0)
    throw new UsageError(`--${needsRoll} has to follow the roll, so --roll-timeout cannot be 0`);
  return {
    release,
    helmFlags: args.helmFlags,
    storage: process.env.HELM_DRIVER,
    options: optionsFrom(args),
    capacities: capacitiesFrom(args),
    gates: readGates(args.all('fail-on')),
    consents: args.has('yes'),
    canary: args.last('canary'),
    rollsBackOnStall: args.has('rollback-on-stall'),
    stalledAfterSeconds: stalledAfterFrom(args),
    rollTimeoutSeconds,
    pruning: args.has('prune') ? policyFrom(args) : undefined,
  };
}

async function run(args: Arguments): Promise<ExitStatus> {
  const { helmFlags } = args;
  const format = chosenFormat(args, FORMATS);
  const request = requestFrom(args);
  const destination = { ...destinationOf(args), configured: request.options.namespace };
  const [quirks, cluster] = await both(helm.version().then(quirksOf), connectTo(destination));

  // Standard output holds one thing for a program to read: our JSON, or Helm's.
  const isStdoutFree = format === 'text' && (valuesOf(helmFlags, 'output').at(-1) ?? 'table') === 'table';
  let standing = '';
  const terminal: Terminal = {
    paint: isStdoutFree ? await stdoutPaint() : NO_PAINT,
    show: isStdoutFree ? print : printError,
    confirm: (await isTerminal(STDIN)) && (await isTerminal(STDERR)) ? confirm : undefined,
    stands: (sentence) => (standing = sentence),
  };
  const settled = Object.entries({ namespace: cluster.namespace, 'kube-context': cluster.connection.context });
  const flags = [...helmFlags, ...settled.flatMap(([name, value]) => (value ? [{ name, value }] : []))];
  const line = {
    release: request.release,
    chart: args.operands[1] ?? '',
    flags,
    quirks,
    output: format === 'json' ? STDERR : STDOUT,
  } as const;
  const ports = { cluster, talosctl, terminal, clock, say, progress: await stderrProgress() };
  const result = await whenInterrupted(
    () => printError(`\ntalos-hash: interrupted. ${standing}\n`),
    () => withDeployer(line, (deployer) => upgrade(request, { ...ports, deployer })),
  );

  if (format === 'json') print(formatJson(result));
  if (result.ok) terminal.show(`\n${result.message}\n`);
  else printError(`\ntalos-hash: ${indented(result.message)}\n`);
  return result.ok ? EXIT.fine : (EXITS[result.outcome] ?? EXIT.findings);
}

export const command: Command = {
  usage: "talos-hash upgrade RELEASE CHART [OPTIONS] [HELM'S FLAGS]",
  flags: FLAGS,
  parse: (words) => parseHelmLine(words, FLAGS),
  run,
};
