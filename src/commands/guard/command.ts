import { UsageError } from '../../lib/errors.js';
import { readOptions } from '../../render/options.js';
import { guardPolicy } from './policy.js';
import { blockLines } from '../../lib/yaml/write.js';
import { EXIT, type Command } from '../cli/command.js';
import { print } from '../../system/terminal.js';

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
