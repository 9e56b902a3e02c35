import { configJsonSchema } from '../../config/json-schema.js';
import { RULE_IDS } from '../../talos/known-rules.js';
import { formatJson } from '../../lib/format.js';
import { print } from '../../system/terminal.js';
import { EXIT, type Command } from './command.js';

export const CONFIG_SCHEMA = configJsonSchema(RULE_IDS);

export const command: Command = {
  usage: 'talos-hash schema',
  flags: {},
  run() {
    print(formatJson(CONFIG_SCHEMA));
    return EXIT.fine;
  },
};
