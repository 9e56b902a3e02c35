import { UsageError } from '../base/errors.js';
import { readOptions } from '../options/options.js';
import { guardPolicy } from '../pools/upgrade/guard.js';
import { blockLines } from '../yaml/write.js';
import { EXIT, type Command } from './command.js';
import { print } from './io.js';

export const command: Command = {
  usage: 'talos-hash guard [--only NAMESPACE] | kubectl apply -f -',
  flags: { only: { value: 'NAMESPACE', help: 'guard the pools of this namespace alone (default: every one)' } },
  run(args) {
    if (args.operands.length > 0) throw new UsageError('guard takes no operand');
    const { namespace } = readOptions({ namespace: args.last('only') }, () => '--only');
    print(
      guardPolicy(namespace)
        .map((object) => `---\n${blockLines(object).join('\n')}\n`)
        .join(''),
    );
    return EXIT.fine;
  },
};
