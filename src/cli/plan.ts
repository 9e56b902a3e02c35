import { UsageError } from '../base/errors.js';
import { plan } from '../commands/plan.js';
import type { Command } from './command.js';
import { CLUSTER_FLAGS, connect } from './connect.js';
import { DIFF_FLAGS, printDiff } from './diff.js';
import { readOneStream } from './io.js';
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
      const options = optionsFrom(args);
      const input = await readOneStream(args.operands);
      return plan({ input, options, capacities }, await connect(args, options.namespace));
    }),
};
