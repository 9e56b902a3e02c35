import { asManifest, belongsTo, isManaged, obstacleOf } from '../pools/previous.js';
import { UsageError } from '../base/errors.js';
import { DEFAULT_OPTIONS, isRenamedKind } from '../options/options.js';
import { describe, isProviderGroup, type Resource } from '../kube/resource.js';
import { plural } from '../base/text.js';
import { oneLine } from '../report/text.js';
import { templateDocument } from '../rename/carry.js';
import { flowText } from '../yaml/write.js';
import { ALL_NAMESPACES, type ApiType, type Cluster } from '../adapters/kubectl.js';
import { EXIT, type Command } from './command.js';
import { CLUSTER_FLAGS, connect } from './connect.js';
import { print, printError } from './io.js';
import { optionsFrom } from './options.js';
import { chosenFormat, formatFlag } from './output.js';

const FORMATS = ['yaml', 'json'] as const;
const APPLIED_BY_HELM = '--selector=app.kubernetes.io/managed-by=Helm';

const say = (line: string): void => printError(`${oneLine(line)}\n`);

/** A chart may put its templates in any namespace, but a tenant may read only its own. */
async function listApplied(cluster: Cluster, types: readonly ApiType[]): Promise<Resource[]> {
  try {
    return await cluster.list(types, ALL_NAMESPACES, APPLIED_BY_HELM);
  } catch (error) {
    if (!(error instanceof UsageError && error.message.includes('(Forbidden)'))) throw error;
    say(`Listing every namespace is forbidden, so only ${cluster.namespace} is searched`);
    return cluster.list(types, cluster.namespace, APPLIED_BY_HELM);
  }
}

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
    // Anything else would pass for a release that is not installed yet.
    if (!/^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$/.test(name))
      throw new UsageError(`"${name}" cannot be the name of a Helm release`);
    const format = chosenFormat(args, FORMATS);
    const given = optionsFrom(args);
    const options = { ...DEFAULT_OPTIONS, ...given };
    const { cluster } = await connect(args, given.namespace);
    const release = { name, namespace: cluster.namespace };

    // With no kinds given, our label says which other kinds the release renames.
    const types = (await cluster.types()).filter(
      ({ group, kind }) =>
        isProviderGroup(group) && (given.kinds ? isRenamedKind(kind, options) : kind.endsWith('Template')),
    );
    const templates = (await listApplied(cluster, types))
      .filter((each) => belongsTo(each, release) && (isRenamedKind(each.kind, options) || isManaged(each)))
      .flatMap((each) => {
        const obstacle = obstacleOf(each);
        if (obstacle) say(`Leaving out ${describe(each)}: ${obstacle}`);
        return obstacle ? [] : [asManifest(each)];
      });

    say(`Found ${plural(templates.length, 'template')} of the release ${name}`);
    print(
      format === 'json'
        ? `${flowText({ apiVersion: 'v1', kind: 'List', items: templates })}\n`
        : templates.map(templateDocument).join(''),
    );
    return EXIT.fine;
  },
};
