import { compareWithLive } from '../pools/plan/compare.js';
import { UsageError } from '../base/errors.js';
import { ANNOTATION } from '../kube/resource.js';
import { isCarried } from '../rename/gather.js';
import { runRender, withProblems } from '../rename/render.js';
import { decode } from '../yaml/encoding.js';
import { Stream } from '../kube/stream.js';
import type { Command } from './command.js';
import { CLUSTER_FLAGS } from './connect.js';
import { DIFF_FLAGS, printDiff } from './diff.js';
import { fetchLive, openRender } from '../commands/live.js';
import { OPTION_FLAGS, optionsFrom } from './options.js';

function readCapacity(text: string): [string, number] {
  const [, pool, count] = /^(.+)=([1-9]\d*)$/.exec(text) ?? [];
  if (pool === undefined) throw new UsageError(`--capacity takes POOL=N, with N at least 1, not "${text}"`);
  return [pool, Number(count)];
}

export const command: Command = {
  usage: 'talos-hash plan [FILE]',
  flags: {
    capacity: { value: 'POOL=N', help: "at most N of this pool's machines can run at once; repeatable" },
    ...DIFF_FLAGS,
    ...OPTION_FLAGS,
    ...CLUSTER_FLAGS,
  },
  run: (args) =>
    printDiff(args, async () => {
      const capacities = new Map(args.all('capacity').map(readCapacity));
      const { input, cluster, options } = await openRender(args, optionsFrom(args));
      const { context } = cluster;
      const outcome = runRender(input, options);
      const { renaming } = outcome;
      if (!renaming) return { context, ok: false, rolls: false, pools: [], findings: outcome.report.findings };

      const marked = Stream.of(decode(input).text, cluster.namespace).mentioning([ANNOTATION.carried]);
      const carried = marked.filter(isCarried);
      const { pools, problems } = compareWithLive(
        { renaming, carried, capacities },
        await fetchLive(cluster, renaming),
      );
      const { ok, findings } = withProblems(outcome, problems).report;
      return { context, ok, rolls: pools.some(({ status }) => status === 'rolls'), pools, findings };
    }),
};
