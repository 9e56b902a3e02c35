// The spec of a Machine, which the worker kinds hold as their template. Checked against Cluster API v1.14.0:
// MachineTemplateUpToDate in core/reconcilers/machinedeployment/mdutil/util.go.
import { objectAt, type Json, type JsonObject } from '../lib/json.js';
import { MACHINE_SPEC } from './settings.js';

export const MACHINE_TEMPLATES = ['bootstrap.configRef', 'infrastructureRef'];
export const WORKER_VERSION = [...MACHINE_SPEC, 'version'];

export const REPLACES_MACHINE = ['version', 'failureDomain', 'dataSecretName'];

/** `clusterName` cannot change, which a plan reports on its own. `providerID` is the provider's to write. */
export const HARMLESS_IN_MACHINE = ['clusterName', 'providerID'];

/** A Machine's spec, with the name of its bootstrap Secret at the top. Beside a configRef, Cluster API writes that. */
export function machineSpec(spec: Json | undefined): JsonObject {
  const { dataSecretName = null, ...bootstrap } = objectAt(spec, 'bootstrap');
  return { ...objectAt(spec), bootstrap, dataSecretName: bootstrap.configRef ? null : dataSecretName };
}

/** A worker pool's spec, with the fields of its machines beside its own. */
export function workerSpec(pool: JsonObject): JsonObject {
  const { spec, ...template } = objectAt(pool, 'spec', 'template');
  return { ...objectAt(pool, 'spec'), template, ...machineSpec(spec) };
}
