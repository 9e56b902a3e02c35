import { unique } from '../../lib/collections.js';
import { entriesAt, getIn, listAt, stringAt, type Json } from '../../lib/json.js';
import type { Place, Resource } from '../../lib/kube/resource.js';
import { Expansion, type SizeBudget } from './expansion.js';
import { token } from '../../lib/tokens.js';

export interface EnvironmentValue {
  /** Holds a token for each part that is known only at run time. */
  text: string;
  /** The ConfigMap entries and literal `env` values that it comes from. */
  inputs: readonly Place[];
}

export type Environment = ReadonlyMap<string, EnvironmentValue>;

/** Finds a ConfigMap of the stream in the pod's namespace. */
export type ConfigMaps = (name: string | undefined) => Resource | undefined;

/** Kubernetes' own expansion: `$(NAME)` for a defined variable, and `$$` for a dollar. */
export function expandReferences(
  text: string,
  environment: Environment,
  spend: SizeBudget,
): { expansion: Expansion; inputs: Place[] } {
  const inputs: Place[] = [];
  const substitutions = [...text.matchAll(/\$(?:\$|\(([^)]*)\))/g)].flatMap(({ 0: written, 1: name, index }) => {
    const variable = name === undefined ? { text: '$', inputs: [] } : environment.get(name);
    inputs.push(...(variable?.inputs ?? []));
    return variable ? [{ start: index, end: index + written.length, text: variable.text }] : [];
  });
  return { expansion: new Expansion(text, substitutions, (literal) => literal.split('$').join('$$'), spend), inputs };
}

export function entriesOf(configMap: Resource | undefined): { key: string; text: string; place: Place }[] {
  return entriesAt(configMap?.value, 'data').flatMap(([key, text]) =>
    configMap && typeof text === 'string' ? [{ key, text, place: { resource: configMap, path: ['data', key] } }] : [],
  );
}

function variableFrom(name: string, source: Json, configMaps: ConfigMaps): EnvironmentValue {
  const selector = (kind: string): string =>
    `${stringAt(source, kind, 'name') ?? ''}/${stringAt(source, kind, 'key') ?? ''}`;
  const unknown = (origin: string): EnvironmentValue => ({ text: token(origin), inputs: [] });
  if (getIn(source, 'secretKeyRef')) return unknown(`secret:${selector('secretKeyRef')}`);
  if (getIn(source, 'fieldRef')) return unknown(`field:${stringAt(source, 'fieldRef', 'fieldPath') ?? ''}`);
  if (!getIn(source, 'configMapKeyRef')) return unknown(name);
  const configMap = configMaps(stringAt(source, 'configMapKeyRef', 'name'));
  const entry = entriesOf(configMap).find(({ key }) => key === stringAt(source, 'configMapKeyRef', 'key'));
  return entry ? { text: entry.text, inputs: [entry.place] } : unknown(`configmap:${selector('configMapKeyRef')}`);
}

/** A container's variables. As in Kubernetes, `env` beats `envFrom`, and a later entry beats an earlier one. */
export function environmentOf({ resource, path }: Place, configMaps: ConfigMaps, spend: SizeBudget): Environment {
  const container = getIn(resource.value, ...path);
  const environment = new Map<string, EnvironmentValue>();
  for (const source of listAt(container, 'envFrom')) {
    for (const { key, text, place } of entriesOf(configMaps(stringAt(source, 'configMapRef', 'name')))) {
      environment.set((stringAt(source, 'prefix') ?? '') + key, { text, inputs: [place] });
    }
  }
  for (const [index, entry] of listAt(container, 'env').entries()) {
    const name = stringAt(entry, 'name') ?? '';
    const source = getIn(entry, 'valueFrom');
    const value = getIn(entry, 'value') ?? '';
    const { expansion, inputs } = expandReferences(typeof value === 'object' ? '' : String(value), environment, spend);
    const place = { resource, path: [...path, 'env', index, 'value'] };
    environment.set(
      name,
      source && value === ''
        ? variableFrom(name, source, configMaps)
        : { text: expansion.text, inputs: unique([...inputs, place]) },
    );
  }
  return environment;
}
