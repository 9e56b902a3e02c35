import { version } from '../../package.json';
import { UsageError } from '../lib/errors.js';
import { print } from '../system/terminal.js';
import { EXIT, type Command } from './cli/command.js';

export const command: Command = {
  usage: 'talos-hash version',
  flags: {},
  run({ operands }) {
    if (operands.length > 0) throw new UsageError('version takes no operand');
    print(`${version}\n`);
    return EXIT.fine;
  },
};
