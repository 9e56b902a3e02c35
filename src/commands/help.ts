import { UsageError } from '../lib/errors.js';
import { print } from '../system/terminal.js';
import { EXIT, type Command, type Subcommands } from './cli/command.js';
import { helpFor, POST_RENDERER, unknownCommand } from './cli/help.js';
import { render } from './post-render.js';

export function help(subcommands: Subcommands): Command {
  return {
    usage: 'talos-hash help [COMMAND]',
    flags: {},
    async run({ operands: [name, ...more] }) {
      if (more.length > 0) throw new UsageError('help takes one command');
      if (name === undefined) print(helpFor(render, POST_RENDERER, subcommands));
      else {
        const subcommand = subcommands.get(name);
        if (!subcommand) throw unknownCommand(name, subcommands);
        print(helpFor((await subcommand.load()).command, subcommand));
      }
      return EXIT.fine;
    },
  };
}
