import { InputError } from '../base/errors.js';
import { getIn, stringAt } from '../base/json.js';
import { readOptions, type Options } from '../options/options.js';
import { readValues } from '../yaml/values.js';

/**
 * The options in the `functionConfig` of a kustomize ResourceList. Its `items` need nothing special:
 * they are edited in place, as those of any List.
 */
export function functionConfigOptions(text: string): Partial<Options> {
  if (!text.includes('functionConfig') || !/^kind: *["']?ResourceList|"kind" *: *"ResourceList"/m.test(text)) return {};
  try {
    const config = getIn(
      readValues(text).find((value) => stringAt(value, 'kind') === 'ResourceList'),
      'functionConfig',
    );
    const key = stringAt(config, 'kind') === 'ConfigMap' ? 'data' : 'spec';
    return readOptions(getIn(config, key) ?? {}, (option) => `functionConfig.${key}.${option}`);
  } catch (error) {
    // The render reports it, with its place.
    if (error instanceof InputError) return {};
    throw error;
  }
}
