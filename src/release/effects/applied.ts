// An upgrade does not overwrite a live object: what someone else set, such as an autoscaler's size, may stay.
import { equal, getIn, setIn, stringAt, type Json, type JsonObject } from '../../lib/json.js';
import { MACHINE_SPEC, PAUSED_ANNOTATION, ROLLOUT_AFTER } from '../../capi/settings.js';
import type { ApplyMethod } from '../../system/helm/apply-method.js';
import type { Resource } from '../../lib/kube/resource.js';
import { writersOf } from './managed-fields.js';

const REPLICAS = ['spec', 'replicas'];
const PAUSED = ['metadata', 'annotations', PAUSED_ANNOTATION];

/** The settings that people and controllers change by hand. Each entry holds the paths of one setting, in every API version. */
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

/**
 * The rendered object with the live settings that applying it leaves in place. `deployed` is the object in Helm's
 * manifest, where that could be read. Where nothing shows who set a value, we assume that Helm removes it. Without a `method`,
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
    const path = paths.find((each) => valueOf(live.value, [each]) !== undefined);
    return path && stays(paths) ? setIn(object, path, getIn(live.value, ...path) ?? null) : object;
  }, rendered.value);
  return value === rendered.value ? rendered : { ...rendered, value };
}
