import * as z from 'zod/mini';

/**
 * The values that an option takes. Flags and a ConfigMap can only hold strings, so every type also takes its value as
 * one: `hashLength: "8"` is `hashLength: 8`, and `kinds: "A,B"` is `kinds: [A, B]`.
 */
export interface ValueType<Value> {
  /**
   * What a user may write, with the rest of the sentence that refuses anything else: "must be true or false".
   * The tag keeps zod out of the published types.
   * @internal
   */
  schema(ruleIds: readonly string[]): z.ZodMiniType;
  /** Turns what the schema accepted into the option's value. */
  convert(accepted: unknown): Value;
  /** Its flag may be repeated. */
  isList?: true;
}

export const SWITCH: ValueType<boolean> = {
  schema: () => z.literal([true, false, 'true', 'false'], 'must be true or false'),
  convert: (accepted) => String(accepted) === 'true',
};

export function textMatching(pattern: RegExp, error: string): ValueType<string | undefined> {
  return { schema: () => z.string(error).check(z.regex(pattern, error)), convert: String };
}

export function wholeNumber({ min, max }: { min: number; max: number }): ValueType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  const numbers = Array.from({ length: max - min + 1 }, (_, index) => min + index);
  const digits = new RegExp(`^0*(${numbers.join('|')})$`);
  return {
    schema: () => z.union([z.literal(numbers), z.string().check(z.regex(digits, error))], error),
    convert: Number,
  };
}

function itemsOf(accepted: unknown): string[] {
  return [accepted as string | string[]]
    .flat()
    .flatMap((text) => text.split(','))
    .map((item) => item.trim())
    .filter(Boolean);
}

/** What the items of a list must be. */
interface Items {
  /** A regular expression for one item. */
  pattern: string;
  /** Says why this item is refused. */
  error(item: string): string;
  /** Items for an editor to offer, which it cannot tell from a pattern. */
  choices?: string[];
  /** Refuses a list with no item. */
  errorIfEmpty?: string;
}

function listSchema(items: Items | undefined): z.ZodMiniType {
  const oneOrMany = (text: z.ZodMiniType): z.ZodMiniType =>
    z.union([text, z.array(text)], 'must be a string or a list of strings');
  if (!items) return oneOrMany(z.string());

  const { pattern, choices, errorIfEmpty } = items;
  const commaSeparated = new RegExp(`^[\\s,]*((${pattern})\\s*(,[\\s,]*|$))*$`);
  const error = ({ input }: { input?: unknown }): string =>
    items.error(itemsOf(input).find((item) => !commaSeparated.test(item)) ?? '');
  const text = z.string().check(z.regex(commaSeparated, { error }));
  const list = oneOrMany(choices ? z.union([z.enum(choices), text]) : text);
  if (errorIfEmpty === undefined) return list;

  // zod cannot write a refinement as JSON Schema, so the metadata says the same in its words.
  const hasItem = { pattern: '[^\\s,]' };
  return list.check(
    z.refine((accepted) => itemsOf(accepted).length > 0, errorIfEmpty),
    z.meta({ ...hasItem, contains: hasItem }),
  );
}

/** A string or a list of strings, each of which may hold several items with commas between them. */
export function listOf(items?: (ruleIds: readonly string[]) => Items): ValueType<readonly string[]> {
  return { schema: (ruleIds) => listSchema(items?.(ruleIds)), convert: itemsOf, isList: true };
}
