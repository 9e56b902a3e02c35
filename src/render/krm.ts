import { getIn, stringAt, type Json } from '../lib/json.js';
import { readOptions } from './options.js';
import type { Options } from '../config/options.js';

/** The options in the `functionConfig` of a kustomize ResourceList. */
export function functionConfigOptions(resourceList: Json | undefined): Partial<Options> {
  const config = getIn(resourceList, 'functionConfig');
  const key = stringAt(config, 'kind') === 'ConfigMap' ? 'data' : 'spec';
  return readOptions(getIn(config, key) ?? {}, (option) => `functionConfig.${key}.${option}`);
}
