import { UsageError } from '../base/errors.js';
import { previous } from '../commands/previous.js';
import { checkReleaseName } from '../helm/records.js';
import { templateDocument } from '../rename/carry.js';
import { flowText } from '../yaml/write.js';
import { EXIT, type Command } from './command.js';
import { CLUSTER_FLAGS, connect } from './connect.js';
import { print, say } from './io.js';
import { optionsFrom } from './options.js';
import { chosenFormat, formatFlag } from './output.js';

const FORMATS = ['yaml', 'json'] as const;

export const command: Command = {
  usage: 'talos-hash previous RELEASE [OPTIONS] > FILE',
  flags: {
    ...CLUSTER_FLAGS,
    kinds: { value: 'LIST', help: 'list only these kinds (default: TalosConfigTemplate, and any renamed *Template)' },
    config: { value: 'FILE', help: 'take kinds and namespace from a YAML file; flags beat the file' },
    format: formatFlag(FORMATS),
  },
  async run(args) {
    const [name, ...more] = args.operands;
    if (name === undefined || more.length > 0) throw new UsageError('name one Helm release; see --help');
    checkReleaseName(name);
    const format = chosenFormat(args, FORMATS);
    const options = optionsFrom(args);
    const { cluster } = await connect(args, options.namespace);
    const templates = await previous({ release: name, options }, { cluster, say });
    print(
      format === 'json'
        ? `${flowText({ apiVersion: 'v1', kind: 'List', items: templates })}\n`
        : templates.map(templateDocument).join(''),
    );
    return EXIT.fine;
  },
};
