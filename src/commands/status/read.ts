import { UsageError } from '../../lib/errors.js';
import { listAt, stringAt } from '../../lib/json.js';
import { CONTROL_PLANE_GROUP, CORE_GROUP } from '../../lib/kube/groups.js';
import { isControlPlaneKind } from '../../capi/kinds.js';
import type { Resource } from '../../lib/kube/resource.js';
import { helmReleaseOf } from '../../release/owner.js';
import { configMapsOf } from '../../release/job-uses.js';
import { diagnosePools, templatesWanted, type PoolStatus, type Snapshot } from './verdict.js';
import { failedAs, type ApiType, type Cluster, type Scope } from '../../system/kubectl/cluster.js';
import type { Clock } from '../../system/clock.js';
import type { Say } from '../../system/terminal.js';
import { withDetails } from './details.js';
import { fetchDeployed } from '../../release/live.js';

type Scripts = Pick<Snapshot, 'scripts' | 'scriptsError'>;

function isOwnedByUnlistedPool({ value }: Resource): boolean {
  const kinds = listAt(value, 'metadata', 'ownerReferences').map((owner) => stringAt(owner, 'kind') ?? '');
  return kinds.some((kind) => kind === 'MachinePool' || isControlPlaneKind(kind));
}

/** Takes one look at the pools at a time, in a number of calls that does not grow with them. */
class Watcher {
  private readonly said = new Set<string>();

  constructor(
    private readonly scope: Scope,
    private readonly types: readonly ApiType[],
    private readonly ports: { cluster: Cluster; clock: Clock; say: Say },
  ) {}

  async look(stalledAfterSeconds: number, comparesReleases: boolean): Promise<PoolStatus[]> {
    const objects = await this.listPools();
    const releases = comparesReleases ? await this.listReleases(objects) : [];
    const wanted = templatesWanted(objects);
    const templateTypes = this.types.filter((type) =>
      wanted.some(({ group, kind }) => kind === type.kind && (group ?? type.group) === type.group),
    );
    const judgeWith = async (scripts: Scripts): Promise<PoolStatus[]> => {
      const templates = await this.ports.cluster.list(templateTypes, this.scope);
      const snapshot = { objects, templates, releases, ...scripts, now: this.ports.clock.now() };
      return diagnosePools(snapshot, stalledAfterSeconds).map(withDetails);
    };

    const pools = await judgeWith({ scripts: [] });
    const inDoubt = pools.some(({ templates }) =>
      templates.some(({ state }) => state === 'missing' || state === 'differs'),
    );
    // Templates are listed again after the Jobs, or a Job that has just finished would seem to have left none.
    return inDoubt ? judgeWith(await this.listScripts()) : pools;
  }

  private typesOf(group: string, ...kinds: string[]): ApiType[] {
    return this.types.filter((type) => type.group === group && kinds.includes(type.kind));
  }

  private sayOnce(line: string): void {
    if (!this.said.has(line)) this.ports.say(line);
    this.said.add(line);
  }

  /** An account that may list only MachineDeployments still gets an answer, unless Machines show that it misses a pool. */
  private async listPools(): Promise<Resource[]> {
    const list = (types: ApiType[], managedFields = true): Promise<Resource[]> =>
      this.ports.cluster.list(types, this.scope, { managedFields });
    const workers = this.typesOf(CORE_GROUP, 'MachineDeployment', 'MachineSet');
    const controlPlanes = this.types.filter(
      ({ group, kind }) => group === CONTROL_PLANE_GROUP && isControlPlaneKind(kind),
    );
    const listMachines = (): Promise<Resource[]> => list(this.typesOf(CORE_GROUP, 'Machine'), false);
    try {
      const pools = await list([...controlPlanes, ...workers, ...this.typesOf(CORE_GROUP, 'MachinePool', 'Cluster')]);
      return [...pools, ...(await listMachines())];
    } catch (error) {
      if (!failedAs('forbidden', error)) throw error;
      const objects = [...(await list(workers)), ...(await listMachines())];
      if (objects.some(isOwnedByUnlistedPool)) throw error;
      this.sayOnce('This account may not list all of Clusters, control planes and MachinePools, so they are left out.');
      return objects;
    }
  }

  private async listReleases(objects: readonly Resource[]): Promise<Snapshot['releases']> {
    const releases = objects.flatMap((object) => helmReleaseOf(object) ?? []);
    try {
      return await fetchDeployed(this.ports.cluster, releases, this.scope);
    } catch (error) {
      if (!failedAs('forbidden', error)) throw error;
      this.sayOnce("This account may not list Helm's Secrets and ConfigMaps, so no pool is compared with its release.");
      return [];
    }
  }

  /** Jobs only explain a verdict, so someone who may not list them still gets it. */
  private async listScripts(): Promise<Scripts> {
    const { cluster } = this.ports;
    let jobs: Resource[] = [];
    try {
      jobs = await cluster.list(this.typesOf('batch', 'Job'), this.scope);
      const configMaps = jobs.some((job) => configMapsOf(job).length > 0) ? this.typesOf('', 'ConfigMap') : [];
      return { scripts: [...jobs, ...(await cluster.list(configMaps, this.scope))] };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return { scripts: jobs, scriptsError: error.message.replace(/\s*\n\s*/g, ' ') };
    }
  }
}

/** Returns a function that takes one look at the pools. `comparesReleases` also holds each against its Helm release. */
export function statusReader(
  scope: Scope,
  types: readonly ApiType[],
  stalledAfterSeconds: number,
  ports: { cluster: Cluster; clock: Clock; say: Say },
  { comparesReleases = false } = {},
): () => Promise<PoolStatus[]> {
  if (!types.some(({ group, kind }) => group === CORE_GROUP && kind === 'MachineDeployment'))
    throw new UsageError(
      `the context ${ports.cluster.context} has no MachineDeployments; is it the management cluster?`,
    );
  const watcher = new Watcher(scope, types, ports);
  const look = (): Promise<PoolStatus[]> => watcher.look(stalledAfterSeconds, comparesReleases);
  return async () => {
    const pools = await look();
    // An upgrade that ended between the listing of the pools and that of the releases looks like drift, but only once.
    return pools.some(({ templates }) => templates.some(({ deployedName }) => deployedName)) ? look() : pools;
  };
}
