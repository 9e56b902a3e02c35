// A live object holds more than its chart wrote, because the server, webhooks and controllers fill in fields. Such a field
// must not look like one that the new chart drops, and one that the chart does drop must not look filled in.
import { unique } from '../../lib/collections.js';
import { equal, getIn, isObject, objectAt, stringAt, type Json, type JsonObject } from '../../lib/json.js';
import { annotationOf, type Resource } from '../../lib/kube/resource.js';
import { readValues } from '../../lib/yaml/values.js';
import type { FieldGroup } from '../../capi/fields.js';
import type { Pool } from '../../capi/pool.js';
import { poolReader } from '../../capi/read.js';
import { withoutDefaults } from './live-spec.js';
import { isZeroValue, ownedFields, writersOf } from './managed-fields.js';

type Value = Json | undefined;

/** One field as the cluster has it, as the new chart writes it, and as each record says that it was written, best first. */
interface Field {
  live: Value;
  rendered: Value;
  written: Value[];
}

const isSet = (value: Value): boolean => value !== undefined && value !== null;

/** The live value, as far as a chart has had a hand in it. */
function writtenPart({ live, rendered, written }: Field, isUncertain: boolean): Value {
  const [last] = written;
  const wasWritten = written.some(isSet);
  if (!isSet(rendered) && !wasWritten) return undefined;
  if (isUncertain) {
    // The server has dropped a field that it does not know, or serves it under another path.
    if (live === undefined) return last;
    // The chart leaves it blank for a controller to fill in.
    if ((rendered === '' || rendered === 0) && equal(last, rendered)) return rendered;
  }
  if (live === undefined && !wasWritten) return undefined;
  if (live === undefined && isZeroValue(rendered)) return rendered;

  // `true` is how `ownedFields` says that a whole field was written.
  const child = (key: string | number, records: Value[]): Value =>
    writtenPart(
      {
        live: getIn(live, key),
        rendered: getIn(rendered, key),
        written: records.map((record) => record === true || getIn(record, key)),
      },
      isUncertain,
    );
  // managedFields own most lists as a whole, with any defaults in their items, so only the best record counts there.
  if (Array.isArray(live)) return live.map((item, index) => child(index, [last]) ?? item);
  if (!isObject(live ?? rendered)) return live;
  const keys = unique([live, rendered, last].flatMap((each) => Object.keys(objectAt(each))));
  return Object.fromEntries(
    keys.flatMap((key): [string, Json][] => {
      const value = child(key, written);
      return value === undefined ? [] : [[key, value]];
    }),
  );
}

/** What a live object records of how it was deployed. */
function recordedObjects(live: Resource, rendered: Resource, hasManifest: boolean): Json[] {
  const { deployer } = writersOf(live);
  const isServerSide = stringAt(deployer, 'operation') === 'Apply';
  // After a client-side apply, the deployer also owns the CRD's defaults, so any other record is better.
  if (!deployer || (hasManifest && !isServerSide)) return [];
  const lastApplied = annotationOf(live.value, 'kubectl.kubernetes.io/last-applied-configuration');
  if (lastApplied && !isServerSide && !stringAt(deployer, 'manager')?.startsWith('helm'))
    return readValues(lastApplied);
  const spec = ownedFields(getIn(deployer, 'fieldsV1', 'f:spec'), live.value.spec, rendered.value.spec);
  return [{ apiVersion: getIn(deployer, 'apiVersion') ?? null, spec }];
}

/**
 * A live pool without what others have filled in, ready to be compared with the `rendered` one. `deployed` is the pool in
 * Helm's manifest, where that could be read.
 */
export function asWritten(live: Pool, rendered: Pool | undefined, deployed: Pool | undefined): Pool {
  if (!rendered) return live;
  const recorded = recordedObjects(live.resource, rendered.resource, deployed !== undefined)
    .flatMap((value) => poolReader([])({ ...live.resource, value: objectAt(value) }))
    .filter(({ name }) => name === live.name);
  const records = [...(deployed ? [deployed] : []), ...recorded];
  const part = (key: FieldGroup | 'patchInputs'): JsonObject => {
    const field = { live: live[key], rendered: rendered[key], written: records.map((record) => record[key]) };
    return objectAt(writtenPart(field, key === 'uncertainFields'));
  };
  const withoutEmpty = Object.entries(live.fields).map(([key, value]): [string, Json] => [
    key,
    key in rendered.fields ? withoutDefaults(live.kind, value, rendered.fields[key]) : value,
  ]);
  return {
    ...live,
    fields: live.definition?.fields.defaults ? part('fields') : Object.fromEntries(withoutEmpty),
    uncertainFields: part('uncertainFields'),
    updatedFields: part('updatedFields'),
    unappliedFields: part('unappliedFields'),
    patchInputs: part('patchInputs'),
  };
}
