import * as z from 'zod/mini';
import { OPTION_KEYS, OPTIONS } from './options.js';

/** The JSON Schema of a config file, for editors. */
export function configJsonSchema(ruleIds: readonly string[]): object {
  const properties = OPTION_KEYS.map((key) => {
    const { type, help, default: value } = OPTIONS[key];
    return [key, z.nullish(type.schema(ruleIds)).check(z.meta({ description: help, default: value }))] as const;
  });
  const file = z.strictObject(Object.fromEntries(properties)).check(z.meta({ title: 'talos-hash config file' }));
  return z.toJSONSchema(file, { target: 'draft-7' });
}
