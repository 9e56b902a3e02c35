import { entriesAt, getIn, isObject, stringAt, stringsAt, type Json, type JsonObject } from '../json.js';

/** One condition of a label selector: `{key: 'pool', operator: 'In', values: ['gpu']}`. */
export interface Requirement {
  key: string;
  operator: string;
  values: string[];
}

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];

/** Reads a Kubernetes label selector, or a plain mapping of labels. Undefined for anything else. */
export function readSelector(selector: Json): Requirement[] | undefined {
  if (!isObject(selector)) return undefined;
  const isPlain = Object.keys(selector).some((key) => key !== 'matchLabels' && key !== 'matchExpressions');
  const labels = isPlain ? selector : (selector.matchLabels ?? {});
  const expressions = selector.matchExpressions ?? [];
  if (
    !isObject(labels) ||
    !Array.isArray(expressions) ||
    entriesAt(labels).some(([, value]) => typeof value !== 'string')
  )
    return undefined;
  const requirements = [
    ...entriesAt(labels).map(([key, value]) => ({ key, operator: 'In', values: [value as string] })),
    ...expressions.map((each) => ({
      key: stringAt(each, 'key') ?? '',
      operator: stringAt(each, 'operator') ?? '',
      values: stringsAt(each, 'values'),
    })),
  ];
  return requirements.every(({ key, operator }) => key !== '' && OPERATORS.includes(operator))
    ? requirements
    : undefined;
}

export function selects(requirements: readonly Requirement[], object: JsonObject): boolean {
  return requirements.every(({ key, operator, values }) => {
    const label = getIn(object, 'metadata', 'labels', key);
    if (operator.includes('Exist')) return (label !== undefined) === (operator === 'Exists');
    return (typeof label === 'string' && values.includes(label)) === (operator === 'In');
  });
}
