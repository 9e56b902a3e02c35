import { isTemplateKind } from '../../capi/kinds.js';
import { DEFAULT_OPTIONS, isRenamedKind } from '../../config/options.js';
import type { JsonObject } from '../../lib/json.js';
import { isProviderGroup } from '../../lib/kube/groups.js';
import type { Resource } from '../../lib/kube/resource.js';
import { plural } from '../../lib/text.js';
import { releaseTemplates } from '../../release/previous.js';
import type { GivenOptions } from '../../render/render.js';
import { ALL_NAMESPACES, failedAs, type ApiType, type Cluster } from '../../system/kubectl/cluster.js';
import type { Say } from '../../system/terminal.js';

export interface PreviousRequest {
  release: string;
  options: GivenOptions;
}

interface PreviousSystem {
  cluster: Cluster;
  say: Say;
}

/** A chart may put its templates in any namespace, but a tenant may read only its own. */
async function listApplied(types: readonly ApiType[], { cluster, say }: PreviousSystem): Promise<Resource[]> {
  const byHelm = { selector: 'app.kubernetes.io/managed-by=Helm' };
  try {
    return await cluster.list(types, ALL_NAMESPACES, byHelm);
  } catch (error) {
    if (!failedAs('forbidden', error)) throw error;
    say(`Listing every namespace is forbidden, so only ${cluster.namespace} is searched`);
    return cluster.list(types, cluster.namespace, byHelm);
  }
}

export async function previous(
  { release: name, options: given }: PreviousRequest,
  system: PreviousSystem,
): Promise<JsonObject[]> {
  const { cluster, say } = system;
  const options = { ...DEFAULT_OPTIONS, ...given };
  const release = { name, namespace: cluster.namespace };

  // With no kinds given, our label says which other kinds the release renames.
  const types = (await cluster.types()).filter(
    ({ group, kind }) => isProviderGroup(group) && (given.kinds ? isRenamedKind(kind, options) : isTemplateKind(kind)),
  );
  const { templates, leftOut } = releaseTemplates(await listApplied(types, system), release, options);
  leftOut.forEach((line) => say(line));
  say(`Found ${plural(templates.length, 'template')} of the release ${name}`);
  return templates;
}
