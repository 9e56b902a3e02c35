import { DEFAULT_OPTIONS } from '../config/options.js';
import { groupBy, lazy, unique } from '../lib/collections.js';
import { InputError } from '../lib/errors.js';
import { entriesAt, getIn, stringAt, walk, type Json } from '../lib/json.js';
import { keyInAnyGroup, keyOf, type Identity } from '../lib/kube/identity.js';
import type { Resource } from '../lib/kube/resource.js';
import { findScripts } from '../naming/jobs/find.js';

/** Our own annotation has the chart's name in every rewritten heredoc, and that is no use of a template. */
const SOURCE_NAME_MARK = /talos-hash\/source-name["']?: *["']?[\w.-]+/g;

type TemplateId = Omit<Identity, 'group'>;

export const isWorkload = ({ group, kind }: Resource): boolean => group === 'batch' && /^(Cron)?Job$/.test(kind);

/** The ConfigMaps that it mounts, or takes variables from. */
export function configMapsOf({ value }: Resource): string[] {
  const names: string[] = [];
  walk(value, (inner, path) => {
    const name = stringAt(inner, 'name');
    if (name !== undefined && /^configMap(Ref|KeyRef)?$/.test(String(path.at(-1)))) names.push(name);
  });
  return unique(names);
}

/** Everything in the strings that could be an object's name or kind, in lower case. */
function wordsIn(root: Json | undefined): Set<string> {
  const words = new Set<string>();
  walk(root ?? null, (value) => {
    if (typeof value !== 'string') return;
    const text = value.replace(SOURCE_NAME_MARK, '');
    // In a written \n, the n would join the name after it. A kind needs lower case, which can join words too.
    for (const reading of unique([text, text.replace(/\\[nrt]/g, ' '), text.toLowerCase()]))
      for (const [word] of reading.matchAll(/[a-z0-9]+(?:[.-]+[a-z0-9]+)*/g)) words.add(word);
  });
  return words;
}

function wordsOfConfigMap({ value }: Resource): Set<string> {
  const decoded = entriesAt(value, 'binaryData').map(([, each]) =>
    Buffer.from(typeof each === 'string' ? each : '', 'base64').toString(),
  );
  return wordsIn([value.data ?? null, decoded]);
}

/** Reads the scripts as the post-renderer did, since a name may be put together from variables. */
function heredocsOf(job: Resource, configMaps: Resource[], kinds: readonly string[]): TemplateId[] {
  try {
    return findScripts([job], { mentioning: () => configMaps }, kinds, { ...DEFAULT_OPTIONS, kinds })
      .flatMap(({ manifests }) => manifests.flatMap(({ heredoc }) => heredoc.resources))
      .filter(({ isOperand }) => !isOperand)
      .map(({ kind, namespace, name }) => ({ kind, namespace: namespace ?? job.namespace, name }));
  } catch (error) {
    // Anyone's Job may be among these. One that is too intricate to follow is still searched for words.
    if (error instanceof InputError || error instanceof RangeError) return [];
    throw error;
  }
}

/** Which Jobs and CronJobs use which template. */
export class JobUses {
  private readonly heredocs: Map<string, { job: Resource }[]>;
  private readonly words = new Map<Resource, Set<string>[]>();
  private readonly byWord: Map<string, { job: Resource }[]>;

  /** `objects` hold the Jobs and their ConfigMaps; `kinds` are those of the templates that will be asked for. */
  constructor(objects: readonly Resource[], kinds: readonly string[]) {
    const configMaps = new Map(
      objects
        .filter(({ group, kind }) => group === '' && kind === 'ConfigMap')
        .map((resource) => [keyOf(resource), { resource, words: lazy(() => wordsOfConfigMap(resource)) }]),
    );
    const created = objects.filter(isWorkload).flatMap((job) => {
      const { namespace } = job;
      const read = configMapsOf(job).flatMap(
        (name) => configMaps.get(keyOf({ kind: 'ConfigMap', namespace, name })) ?? [],
      );
      this.words.set(job, [wordsIn(getIn(job.value, 'spec')), ...read.map(({ words }) => words())]);
      const sources = read.map(({ resource }) => resource);
      return heredocsOf(job, sources, kinds).map((template) => ({ template, job }));
    });
    this.heredocs = groupBy(created, ({ template }) => keyInAnyGroup(template));
    const mentions = [...this.words].flatMap(([job, texts]) =>
      texts.flatMap((words) => [...words].map((word) => ({ word, job }))),
    );
    this.byWord = groupBy(mentions, ({ word }) => word);
  }

  /** Those that hold the template in a heredoc. */
  creating(template: TemplateId): Resource[] {
    return unique((this.heredocs.get(keyInAnyGroup(template)) ?? []).map(({ job }) => job));
  }

  /**
   * Those, and any that has its name as a word: a script that we would misread may still need it. One in another
   * namespace must spell the template's namespace too.
   */
  using(template: TemplateId): Resource[] {
    const { namespace = '', name = '' } = template;
    const mentioning = (this.byWord.get(name) ?? [])
      .map(({ job }) => job)
      .filter((job) => job.namespace === namespace || this.words.get(job)?.some((words) => words.has(namespace)));
    return unique([...this.creating(template), ...mentioning]);
  }

  /** The likeliest makers of a template: those that create it, or else those that use it and spell its kind. */
  making(template: TemplateId): Resource[] {
    const creating = this.creating(template);
    const kind = template.kind.toLowerCase();
    const spellsKind = (job: Resource): boolean | undefined =>
      this.words.get(job)?.some((words) => [...words].some((word) => word.includes(kind)));
    return creating.length > 0 ? creating : this.using(template).filter(spellsKind);
  }
}
