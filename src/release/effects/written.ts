import { getIn, isObject, type Json, type JsonObject } from '../../lib/json.js';
import { withoutDefaults } from './live-spec.js';
import type { Pool } from '../../capi/pool.js';

/** Keeps what either chart wrote, one level down too, so that a variable which the new one drops is seen to go. */
function writtenInputs(live: Pool, charts: readonly (Pool | undefined)[]): JsonObject {
  const entries = Object.entries(live.patchInputs).map(([key, value]): [string, Json] => {
    if (!isObject(value)) return [key, value];
    const kept = charts.map((chart) => withoutDefaults(live.kind, value, getIn(chart?.patchInputs, key)));
    return [key, Object.assign({}, ...kept) as JsonObject];
  });
  return Object.fromEntries(entries);
}

/** A live pool without the defaults that the server has filled in. */
export function asWritten(live: Pool, rendered: Pool | undefined, deployed: Pool | undefined): Pool {
  const fields = Object.entries(live.fields).map(([key, value]): [string, Json] => {
    const own = rendered?.fields[key];
    return [key, own === undefined ? value : withoutDefaults(live.kind, value, own)];
  });
  return { ...live, fields: Object.fromEntries(fields), patchInputs: writtenInputs(live, [deployed, rendered]) };
}
