import type { JsonObject } from '../base/json.js';
import { plural } from '../base/text.js';
import { isProviderGroup, isTemplateKind } from '../capi/kinds.js';
import type { ReleaseId } from '../helm/records.js';
import { describe } from '../kube/identity.js';
import { isManaged, type Resource } from '../kube/resource.js';
import { DEFAULT_OPTIONS, isRenamedKind, type Options } from '../options/options.js';
import { asManifest, belongsTo, obstacleOf } from '../pools/previous.js';
import { ALL_NAMESPACES, failedAs, type ApiType, type Cluster } from '../ports/cluster.js';
import type { Say } from '../ports/system.js';
import type { GivenOptions } from '../rename/render.js';

export interface PreviousRequest {
  release: string;
  options: GivenOptions;
}

interface Ports {
  cluster: Cluster;
  say: Say;
}

/** A chart may put its templates in any namespace, but a tenant may read only its own. */
async function listApplied(types: readonly ApiType[], { cluster, say }: Ports): Promise<Resource[]> {
  const byHelm = { selector: 'app.kubernetes.io/managed-by=Helm' };
  try {
    return await cluster.list(types, ALL_NAMESPACES, byHelm);
  } catch (error) {
    if (!failedAs('forbidden', error)) throw error;
    say(`Listing every namespace is forbidden, so only ${cluster.namespace} is searched`);
    return cluster.list(types, cluster.namespace, byHelm);
  }
}

/** The release's own among these live templates, as a manifest would hold them. */
export function manifestsOf(live: readonly Resource[], release: ReleaseId, options: Options, say: Say): JsonObject[] {
  return live
    .filter((each) => belongsTo(each, release) && (isRenamedKind(each.kind, options) || isManaged(each)))
    .flatMap((each) => {
      const obstacle = obstacleOf(each);
      if (obstacle) say(`Leaving out ${describe(each)}: ${obstacle}`);
      return obstacle ? [] : [asManifest(each)];
    });
}

export async function previous(
  { release: name, options: given }: PreviousRequest,
  ports: Ports,
): Promise<JsonObject[]> {
  const { cluster, say } = ports;
  const options = { ...DEFAULT_OPTIONS, ...given };
  const release = { name, namespace: cluster.namespace };

  // With no kinds given, our label says which other kinds the release renames.
  const types = (await cluster.types()).filter(
    ({ group, kind }) => isProviderGroup(group) && (given.kinds ? isRenamedKind(kind, options) : isTemplateKind(kind)),
  );
  const templates = manifestsOf(await listApplied(types, ports), release, options, say);
  say(`Found ${plural(templates.length, 'template')} of the release ${name}`);
  return templates;
}
