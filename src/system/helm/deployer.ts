import { statSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../lib/collections.js';
import { ProgramRefusal } from '../../lib/errors.js';
import { getIn, listAt, stringAt, type Json } from '../../lib/json.js';
import { asWords, helmFlagsIn, isFlagOn, type HelmFlag, type HelmFlags } from './arguments.js';
import { PULL_FLAGS } from './pull.js';
import { EMPTY_STREAM } from '../../render/helm-refusal.js';
import type { HelmQuirks } from '../../render/helm-versions.js';
import { type PostRender, withRelay, type Relay } from './relay.js';
import { files } from '../files.js';
import { helm, pluginFolders } from './helm.js';
import { ownPostRenderer } from './own-post-renderer.js';
import { flag, runWithOutputShown, runProgram } from '../program.js';
import { withScratch } from '../scratch.js';

export interface DryRun {
  /** What a post-renderer gets, after any of the user's own. */
  stream: string;
  /** The hooks, where Helm withholds them from the stream. */
  hooks: string;
}

/** A `helm upgrade --install` that renders and then waits for us. Helm's own output goes to the terminal. */
export interface WaitingUpgrade {
  /** Aborts once Helm is gone, which may be before it got its answer. */
  readonly ended: AbortSignal;
  finish(postRender: PostRender): Promise<void>;
  /** Ends one that was not told to finish, and so has stored nothing. */
  cancel(): Promise<void>;
}

/** Helm, set to one release, chart and command line. */
export interface Deployer {
  readonly quirks: HelmQuirks;
  /** Renders as the upgrade will, with `lookup`, and changes nothing. */
  render(): Promise<DryRun>;
  /** The manifest that Helm would apply with no post-renderer at all; empty if it cannot render one. */
  renderUntouched(): Promise<string>;
  /** For a release that is not installed, Helm creates the chart's CRDs before it waits. */
  begin(description?: string): WaitingUpgrade;
  rollBack(revision: number): Promise<void>;
}

/** Any other dry run leaves `lookup` empty, and would plan another upgrade than the real one. */
const WITH_LOOKUP = '--dry-run=server';

/** The flags of `helm upgrade` that say how to apply, and that `helm rollback` takes too. */
const ROLLBACK_FLAGS = /^(kube.*|namespace|timeout|no-hooks|history-max|server-side|force-conflicts|burst-limit|qps)$/;

export async function upgradeFlags(): Promise<HelmFlags> {
  return helmFlagsIn(await runProgram('helm', ['upgrade', '--help'], 'helm upgrade --help'));
}

interface UpgradeLine {
  release: string;
  chart: string;
  flags: readonly HelmFlag[];
  quirks: HelmQuirks;
  /** The descriptor that gets Helm's standard output. */
  output: 1 | 2;
}

const STDIN_NAMES = ['-', '/dev/stdin'];
const isPipe = (file: string): boolean =>
  STDIN_NAMES.includes(file) || statSync(file, { throwIfNoEntry: false })?.isFile() === false;

/** Helm renders more than once, and stdin or `<(…)` can be read only once. So each such file is copied. */
function withPipesCopied<Result>(
  flags: readonly HelmFlag[],
  use: (flags: HelmFlag[]) => Promise<Result>,
): Promise<Result> {
  const withFiles = (map: (file: string) => string): HelmFlag[] =>
    flags.map(({ name, value }) => ({
      name,
      value:
        name === 'values'
          ? value?.replace(/[^,]+/g, map)
          : name === 'set-file'
            ? value?.replace(/(?<==)[^,]+/g, map)
            : value,
    }));
  const named: string[] = [];
  withFiles((file) => (named.push(file), file));
  const pipes = unique(named).filter(isPipe);
  const copies = Object.fromEntries(
    pipes.map((file, index) => [index, files.read(STDIN_NAMES.includes(file) ? '-' : file)]),
  );
  return withScratch(copies, (folder) =>
    use(withFiles((file) => (pipes.includes(file) ? join(folder, String(pipes.indexOf(file))) : file))),
  );
}

function unlessRefused<Result>(run: Promise<Result>): Promise<Result | undefined> {
  return run.catch((error: unknown) => {
    if (error instanceof ProgramRefusal) return undefined;
    throw error;
  });
}

async function deployerFor({ release, chart, flags, quirks, output }: UpgradeLine): Promise<Deployer> {
  const plugins = quirks.takesPlugin ? await pluginFolders() : undefined;
  const first = ownPostRenderer(flags, plugins);
  const isOwnWork = ({ name }: HelmFlag): boolean => name.startsWith('post-renderer') || name === 'dry-run';
  const passed = [
    ...asWords(flags.filter((each) => !isOwnWork(each))),
    ...(isFlagOn(flags, 'dry-run') ? [WITH_LOOKUP] : []),
  ];
  let values: Json = {};
  const upgrade = (...more: string[]): string[] => ['upgrade', '--install', ...passed, ...more, '--', release, chart];
  const dryRun = async ({ args = [], env }: Partial<Relay>): Promise<Json> => {
    const printed = await runProgram('helm', upgrade(...args, WITH_LOOKUP, '--output=json'), 'rendering the chart', {
      env,
    });
    // A download may print lines of its own first.
    return JSON.parse(printed.trim().split('\n').at(-1) ?? '') as Json;
  };
  return {
    quirks,
    async render() {
      let stream = '';
      const keep: PostRender = async (rendered) => {
        stream = await first(rendered);
        return EMPTY_STREAM;
      };
      const planned = await withRelay(plugins, keep, dryRun);
      const hooks = listAt(planned, 'hooks');
      values = getIn(planned, 'config') ?? {};
      const documentOf = (hook: Json): string =>
        `---\n# Source: ${stringAt(hook, 'path')}\n${stringAt(hook, 'manifest')}\n`;
      return { stream, hooks: hooks.map(documentOf).join('') };
    },
    async renderUntouched() {
      // A dry run fails on a kind that the cluster lacks, such as our own Required. "helm template" does not, but has no lookup.
      const args = [
        ...asWords(flags.filter(({ name }) => name === 'namespace' || PULL_FLAGS.has(`--${name}`))),
        '--values=-',
      ];
      return (
        (await unlessRefused(dryRun({}).then((planned) => stringAt(planned, 'manifest')))) ??
        (await unlessRefused(helm.template({ chart, release, args, input: JSON.stringify(values) }))) ??
        ''
      );
    },
    begin(description) {
      let goOn: (postRender: PostRender) => void;
      let isApplying = false;
      const told = new Promise<PostRender>((resolve) => (goOn = resolve));
      const answer: PostRender = async (rendered) => {
        const manifest = await (await told)(await first(rendered));
        isApplying = true;
        return manifest.replace(/^\s*$/, EMPTY_STREAM);
      };
      const end = new AbortController();
      const run = withRelay(plugins, answer, ({ args, env, refused }) =>
        runWithOutputShown('helm', upgrade(...args, ...flag('description', description)), {
          env,
          output,
          kill: AbortSignal.any([refused, end.signal]),
          // While Helm waits for its post-renderer, it only notes a SIGTERM.
          interruption: () => (isApplying ? 'SIGTERM' : 'SIGKILL'),
        }),
      ).finally(() => end.abort());
      const settled = run.catch(() => {});
      return {
        ended: end.signal,
        finish: (postRender) => (goOn(postRender), run),
        cancel: () => (end.abort(), settled),
      };
    },
    // A rollback cannot stop cleanly, so it is not interrupted.
    rollBack: (revision) =>
      runWithOutputShown(
        'helm',
        ['rollback', ...asWords(flags.filter(({ name }) => ROLLBACK_FLAGS.test(name))), release, String(revision)],
        { output: 2 },
      ),
  };
}

export function withDeployer<Result>(line: UpgradeLine, use: (deployer: Deployer) => Promise<Result>): Promise<Result> {
  return withPipesCopied(line.flags, async (flags) => use(await deployerFor({ ...line, flags })));
}
