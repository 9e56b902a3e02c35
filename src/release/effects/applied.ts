// An upgrade does not overwrite a live object: what someone else set, such as an autoscaler's size, may stay.
import { equal, getIn, listAt, setIn, stringAt, type Json, type JsonObject } from '../../lib/json.js';
import { MACHINE_SPEC, PAUSED_ANNOTATION, ROLLOUT_AFTER } from '../../capi/settings.js';
import type { ApplyMethod } from '../../system/helm/apply-method.js';
import type { Resource } from '../../lib/kube/resource.js';

const REPLICAS = ['spec', 'replicas'];
const PAUSED = ['metadata', 'annotations', PAUSED_ANNOTATION];

/** The settings that people and controllers change by hand. Each entry is one setting, in every layout. */
const SETTINGS: readonly string[][][] = [
  [REPLICAS],
  [['spec', 'paused']],
  [PAUSED],
  ROLLOUT_AFTER,
  [[...MACHINE_SPEC, 'version']],
  [[...MACHINE_SPEC, 'failureDomain']],
  [['spec', 'failureDomain']],
];

const valueOf = (object: Json | undefined, paths: readonly string[][]): Json | undefined =>
  paths.map((path) => getIn(object, ...path) ?? undefined).find((value) => value !== undefined);

/** The API server's record of who wrote which field. The deployer is whoever wrote most of the spec. */
function writersOf({ value }: Resource): { deployer: Json | undefined; others: Json[] } {
  const size = (entry: Json): number => JSON.stringify(getIn(entry, 'fieldsV1', 'f:spec') ?? '').length;
  const [deployer, ...others] = [...listAt(value, 'metadata', 'managedFields')].sort((a, b) => size(b) - size(a));
  return { deployer, others };
}

/**
 * The rendered object with the live settings that applying it leaves in place. `deployed` is the object in Helm's
 * manifest, where that could be read. Where nothing shows who set a value, it is taken to go. Without a `method`,
 * Helm is taken to apply as it did last time.
 */
export function asApplied(
  rendered: Resource,
  live: Resource,
  deployed: Resource | undefined,
  method?: ApplyMethod,
): Resource {
  if (method === 'replace') return rendered;
  const { deployer, others } = writersOf(live);
  const isClientSide = method ? method === 'client' : stringAt(deployer, 'operation') !== 'Apply';
  // For a custom resource, Helm's client-side apply sends only what differs between two manifests.
  const sendsDifference = deployed !== undefined && isClientSide;

  const stays = (paths: readonly string[][]): boolean => {
    const [written, earlier] = [valueOf(rendered.value, paths), valueOf(deployed?.value, paths)];
    if (written !== undefined) return sendsDifference && paths.includes(REPLICAS) && equal(written, earlier);
    if (sendsDifference) return earlier === undefined;
    const wrote = (entry: Json | undefined): boolean =>
      paths.some((path) => getIn(entry, 'fieldsV1', ...path.map((step) => `f:${step}`)) !== undefined);
    return deployer !== undefined && (!wrote(deployer) || others.some(wrote));
  };

  const value = SETTINGS.reduce((object: JsonObject, paths) => {
    const [present, path] = [valueOf(live.value, paths), paths[0]];
    return present !== undefined && path && stays(paths) ? setIn(object, path, present) : object;
  }, rendered.value);
  return value === rendered.value ? rendered : { ...rendered, value };
}
