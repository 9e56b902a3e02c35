import { UsageError } from '../../base/errors.js';
import { CORE_GROUP } from '../../capi/kinds.js';
import type { Resource } from '../../kube/resource.js';
import { needConfigMaps } from '../../pools/status/jobs.js';
import { judgePools, templatesWanted, type PoolStatus, type Snapshot } from '../../pools/status/judge.js';
import type { ApiType, Cluster, ListOptions, Scope } from '../../ports/cluster.js';
import type { Clock } from '../../ports/system.js';

type List = (group: string, kinds: readonly string[], options?: ListOptions) => Promise<Resource[]>;

/** Jobs only explain a verdict, so someone who may not list them still gets it. */
async function listScripts(list: List): Promise<Pick<Snapshot, 'scripts' | 'scriptsError'>> {
  let jobs: Resource[] = [];
  try {
    jobs = await list('batch', ['Job']);
    return { scripts: needConfigMaps(jobs) ? [...jobs, ...(await list('', ['ConfigMap']))] : jobs };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { scripts: jobs, scriptsError: error.message.replace(/\s*\n\s*/g, ' ') };
  }
}

/** Returns a function that takes one look at the pools, in at most six calls of kubectl. */
export async function poolWatcher(
  scope: Scope,
  stalledAfterSeconds: number,
  { cluster, clock }: { cluster: Cluster; clock: Clock },
): Promise<() => Promise<PoolStatus[]>> {
  const types = await cluster.types();
  const typesOf = (group: string, kinds: readonly string[]): ApiType[] =>
    types.filter((type) => type.group === group && kinds.includes(type.kind));
  const list: List = (group, kinds, options) => cluster.list(typesOf(group, kinds), scope, options);
  if (typesOf(CORE_GROUP, ['MachineDeployment']).length === 0)
    throw new UsageError(`the context ${cluster.context} has no MachineDeployments; is it the management cluster?`);

  return async () => {
    const objects = [
      ...(await list(CORE_GROUP, ['MachineDeployment', 'MachineSet'], { managedFields: true })),
      ...(await list(CORE_GROUP, ['Machine'])),
    ];
    const wanted = new Set(templatesWanted(objects).map(({ group, kind }) => `${group}/${kind}`));
    const templateTypes = types.filter(({ group, kind }) => wanted.has(`${group}/${kind}`));
    const judgeWith = async (scripts: Pick<Snapshot, 'scripts' | 'scriptsError'>): Promise<PoolStatus[]> => {
      const templates = await cluster.list(templateTypes, scope);
      return judgePools({ objects, templates, ...scripts, now: clock.now() }, stalledAfterSeconds);
    };

    const pools = await judgeWith({ scripts: [] });
    const inDoubt = pools.some(({ templates }) =>
      templates.some(({ state }) => state === 'missing' || state === 'differs'),
    );
    // Templates are listed again after the Jobs, or a Job that has just finished would seem to have left none.
    return inDoubt ? judgeWith(await listScripts(list)) : pools;
  };
}
