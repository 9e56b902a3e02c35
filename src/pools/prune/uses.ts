import { groupBy, unique } from '../../base/collections.js';
import { getIn, isObject, stringAt, walk, type Json } from '../../base/json.js';
import { describe } from '../../kube/identity.js';
import { findReferences, type Reference } from '../../kube/references.js';
import type { Resource } from '../../kube/resource.js';

/** For each template, the objects that name it. */
export type Uses = Map<Resource, Set<Resource>>;

const TEMPLATE_FIELD = /(template(ref)?|(config|infrastructure)Ref)$/i;
/** Our own mark spells the old name in every rewritten heredoc, and uses nothing. */
const SOURCE_NAME_MARK = /talos-hash\/source-name["']?: *["']?[\w.-]+/g;

export const isWorkload = ({ group, kind }: Resource): boolean => group === 'batch' && /^(Cron)?Job$/.test(kind);
const isConfigMap = ({ group, kind }: Resource): boolean => group === '' && kind === 'ConfigMap';

function record(uses: Uses, template: Resource, user: Resource): void {
  uses.set(template, (uses.get(template) ?? new Set<Resource>()).add(user));
}

/** A provider may leave the kind out where only one can be meant. */
function kindlessReferences(resource: Resource): Reference[] {
  const references: Reference[] = [];
  walk(resource.value, (value, path) => {
    const name = stringAt(value, 'name');
    if (name === undefined || stringAt(value, 'kind') || !TEMPLATE_FIELD.test(String(path.at(-1)))) return;
    const namespace = stringAt(value, 'namespace');
    references.push({ resource, path: [...path, 'name'], group: undefined, kind: '', namespace, name });
  });
  return references;
}

export function usesByReference(templates: readonly Resource[], objects: readonly Resource[]): Uses {
  const byName = groupBy(templates, ({ name }) => name);
  const uses: Uses = new Map();
  for (const object of objects) {
    for (const { group, kind, namespace, name } of [...findReferences(object), ...kindlessReferences(object)]) {
      for (const template of byName.get(name) ?? []) {
        // A controller may disregard the reference's namespace and look in its own, so both count.
        const inReach = [namespace, object.namespace].includes(template.namespace);
        const fits = (!kind || kind === template.kind) && (!group || group === template.group);
        if (inReach && fits && template !== object) record(uses, template, object);
      }
    }
  }
  return uses;
}

/** The ConfigMaps that it mounts, or takes variables from. */
export function configMapsOf({ value }: Resource): string[] {
  const names: string[] = [];
  walk(value, (inner, path) => {
    const name = stringAt(inner, 'name');
    if (name !== undefined && /^configMap(Ref|KeyRef)?$/.test(String(path.at(-1)))) names.push(name);
  });
  return unique(names);
}

function wordsIn(root: Json | undefined): Set<string> {
  const words = new Set<string>();
  walk(root ?? null, (value) => {
    if (typeof value !== 'string') return;
    const text = value.replace(SOURCE_NAME_MARK, '');
    // Read twice, since the n of a written \n would otherwise join the name after it.
    for (const reading of unique([text, text.replace(/\\[nrt]/g, ' ')])) {
      for (const [word] of reading.matchAll(/[a-z0-9]+(?:[.-]+[a-z0-9]+)*/g)) words.add(word);
    }
  });
  return words;
}

function wordsOfConfigMap({ value }: Resource): Set<string> {
  const binary = isObject(value.binaryData) ? Object.values(value.binaryData) : [];
  const decoded = binary.map((each) => (typeof each === 'string' ? Buffer.from(each, 'base64').toString() : ''));
  return wordsIn([value.data ?? null, decoded]);
}

/** Goes by words and not by parsing: a script that we would misread must still keep its template. */
export function usesByScript(templates: readonly Resource[], objects: readonly Resource[]): Uses {
  const byName = groupBy(templates, ({ name }) => name);
  const configMaps = groupBy(objects.filter(isConfigMap), describe);
  const known = new Map<Resource, Set<string>>();
  const wordsOf = (configMap: Resource): Set<string> => {
    const words = known.get(configMap) ?? wordsOfConfigMap(configMap);
    known.set(configMap, words);
    return words;
  };
  const uses: Uses = new Map();
  for (const workload of objects.filter(isWorkload)) {
    const { namespace } = workload;
    const read = configMapsOf(workload).flatMap(
      (name) => configMaps.get(describe({ kind: 'ConfigMap', namespace, name })) ?? [],
    );
    const texts = [wordsIn(getIn(workload.value, 'spec')), ...read.map(wordsOf)];
    for (const template of texts.flatMap((words) => [...words].flatMap((word) => byName.get(word) ?? []))) {
      if (template.namespace === namespace || texts.some((words) => words.has(template.namespace ?? '')))
        record(uses, template, workload);
    }
  }
  return uses;
}
