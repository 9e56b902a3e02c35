import { unique } from '../lib/collections.js';
import { InputError, UsageError } from '../lib/errors.js';
import { entriesAt, equal, isObject, listAt, setIn, stringAt, type Json, type JsonObject } from '../lib/json.js';
import { CORE_GROUP, isProviderGroup } from '../lib/kube/groups.js';
import { objectsIn } from '../lib/kube/envelope.js';
import { describe, identify, keyOf } from '../lib/kube/identity.js';
import { ANNOTATION, annotationOf } from '../lib/kube/resource.js';
import { Stream } from '../lib/kube/stream.js';
import { decode } from '../lib/yaml/encoding.js';
import { readValues } from '../lib/yaml/values.js';
import { blockLines, flowText } from '../lib/yaml/write.js';
import { isCarried } from './gather.js';

/** The metadata that a carried template keeps. The server or a controller sets the rest. */
export const CARRIED_METADATA = ['name', 'namespace', 'labels', 'annotations'];

/** What a carried template gains. Without the second, Flux's drift correction would bring back what `prune` deletes. */
export const CARRIED_ANNOTATIONS = {
  [ANNOTATION.carried]: 'true',
  'helm.toolkit.fluxcd.io/driftDetection': 'disabled',
};

/** Writes the spec as one line of JSON, the only form in which neither Helm 3 nor Helm 4 alters a string. */
export function templateDocument({ spec, ...head }: JsonObject): string {
  return ['---', ...blockLines(head), `spec: ${flowText(spec ?? {})}`, ''].join('\n');
}

function faultOf(value: JsonObject): string | undefined {
  const { group, name, namespace } = identify(value, undefined);
  if (!isProviderGroup(group) || !isObject(value.spec)) return 'is not a Cluster API template';
  if (
    !name ||
    !namespace ||
    !annotationOf(value, ANNOTATION.releaseName) ||
    !annotationOf(value, ANNOTATION.releaseNamespace)
  )
    return 'does not come from a live Helm release';
  const hasServerFields =
    'status' in value || entriesAt(value, 'metadata').some(([key]) => !CARRIED_METADATA.includes(key));
  return hasServerFields ? 'holds fields that the server sets' : undefined;
}

/** Reads the output of `talos-hash previous`, in either format. */
export function readPrevious(input: string | Uint8Array, file: string, namespace: string | undefined): JsonObject[] {
  const wrong = (reason: string): UsageError =>
    new UsageError(`--previous ${file}: ${reason}. Write the file with: talos-hash previous RELEASE -n NAMESPACE`);
  let documents: Json[];
  try {
    documents = readValues(decode(input).text);
  } catch (error) {
    throw error instanceof InputError ? wrong(error.message) : error;
  }

  const isKubernetes = (value: Json): boolean =>
    !!stringAt(value, 'kind') && listAt(value, 'items').every(isKubernetes);
  if (!documents.every(isKubernetes)) throw wrong('it holds something other than Kubernetes objects');
  const templates = documents.flatMap((document) => objectsIn(document)).map(({ value }) => value);
  const seen = new Set<string>();
  for (const value of templates) {
    const key = keyOf(identify(value, undefined));
    const fault = faultOf(value) ?? (seen.has(key) ? 'is there twice' : undefined);
    if (fault) throw wrong(`${describe(identify(value, undefined))} ${fault}`);
    seen.add(key);
  }

  const releases = unique(
    templates.map(
      (value) => `${annotationOf(value, ANNOTATION.releaseNamespace)}/${annotationOf(value, ANNOTATION.releaseName)}`,
    ),
  );
  if (releases.length > 1) throw wrong(`it mixes the releases ${releases.join(' and ')}`);
  if (namespace !== undefined && releases.some((release) => !release.startsWith(`${namespace}/`)))
    throw wrong(`it is of the release ${releases.join()}, and this render is for the namespace ${namespace}`);
  return templates;
}

/** Adds documents to a stream, and changes the value of none that it has. */
export function withDocuments(text: string, documents: string): string {
  if (documents === '' || text === '' || text.endsWith('\n')) return text + documents;
  // Ending the last line could change a block scalar, so the documents go in front.
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const body = text.slice(mark.length);
  const opensWithDirective = /^(?:\s|#[^\n]*\n)*%/.test(body);
  return mark + documents + (opensWithDirective ? '...\n' : '---\n') + body;
}

/** Adds the earlier templates to a finished render, but for those that the chart renders under the same name. */
export function carry(stream: Stream, previous: readonly JsonObject[], namespace: string | undefined): string {
  const { text } = stream;
  if (previous.length === 0 && !text.includes(ANNOTATION.carried)) return text;
  if (previous.length > 0 && stream.resourceList())
    throw new UsageError('--previous is for Helm, and cannot add to a kustomize ResourceList');

  const present = stream.mentioning([`.${CORE_GROUP}`]);
  const carried = present.filter(isCarried);
  // Helm does not tell us the release namespace, but it wrote it on the templates.
  const [sample] = [...previous, ...carried.map(({ value }) => value)];
  const releaseNamespace = namespace ?? (sample && annotationOf(sample, ANNOTATION.releaseNamespace));
  const keyInRelease = (value: JsonObject): string => keyOf(identify(value, releaseNamespace));
  const rendered = new Set(present.filter((each) => !isCarried(each)).map(({ value }) => keyInRelease(value)));
  const taken = new Set(present.map(({ value }) => keyInRelease(value)));

  const superseded = carried.filter(({ value }) => rendered.has(keyInRelease(value)));
  const added = previous
    .filter((value) => !taken.has(keyInRelease(value)))
    .map((value) => {
      const annotations = Object.fromEntries(entriesAt(value, 'metadata', 'annotations'));
      return setIn(value, ['metadata', 'annotations'], { ...annotations, ...CARRIED_ANNOTATIONS });
    });
  const documents = added.map(templateDocument).join('');
  if (!equal(readValues(documents), added)) throw new Error('the carried templates do not read as planned');
  return withDocuments(stream.without(superseded).text, documents);
}
