import { containersOf } from '../../jobs/values/containers.js';
import { findScripts } from '../../jobs/values/find.js';
import { groupBy, unique } from '../../base/collections.js';
import { getIn, stringAt } from '../../base/json.js';
import { DEFAULT_OPTIONS } from '../../options/options.js';
import type { Resource } from '../../kube/resource.js';
import { plural } from '../../base/text.js';
import { conditionOf, countAt, createdAt, holds, type TemplateRef } from './pools.js';

export interface JobState {
  namespace: string;
  name: string;
  state: 'pending' | 'running' | 'suspended' | 'failed' | 'complete';
  /** The Job controller's reason for a failure, or the failures so far. */
  reason: string | null;
}

export function jobState(job: Resource): JobState {
  const as = (state: JobState['state'], reason = ''): JobState => ({
    namespace: job.namespace ?? '',
    name: job.name ?? '',
    state,
    reason: reason || null,
  });
  const failure = ['Failed', 'FailureTarget'].find((type) => holds(job, type));
  if (failure) {
    const words = ['reason', 'message'].map((key) => stringAt(conditionOf(job, failure), key));
    return as('failed', words.filter(Boolean).join(': '));
  }
  if (holds(job, 'Complete')) return as('complete');
  if (getIn(job.value, 'spec', 'suspend') === true) return as('suspended');
  const failed = countAt(job, 'status', 'failed');
  const started = failed > 0 || countAt(job, 'status', 'active') > 0;
  return as(started ? 'running' : 'pending', failed > 0 ? `${plural(failed, 'pod')} failed so far` : '');
}

/** Whether any of these Jobs could take a script or a name from a ConfigMap. */
export function needConfigMaps(jobs: readonly Resource[]): boolean {
  return jobs.some(({ value }) => /"configMap(Ref|KeyRef)?":/.test(JSON.stringify(value.spec)));
}

/** The live Jobs, by the templates that their scripts name. Each answer has the newest Job first. */
export class JobIndex {
  private readonly heredocs: Map<string, { job: Resource; namespace: string | undefined }[]>;
  private readonly words: Map<string, { job: Resource; text: string }[]>;

  /** `objects` are Jobs and ConfigMaps; `kinds` those of the templates that will be asked for. */
  constructor(objects: readonly Resource[], kinds: readonly string[]) {
    const jobs = objects.filter(({ kind }) => kind === 'Job').sort((left, right) => createdAt(right) - createdAt(left));
    const configMaps = objects.filter(({ kind }) => kind === 'ConfigMap');

    // The script is read as the post-renderer read it, since a name may be put together from variables.
    const scripts = findScripts(jobs, { mentioning: () => configMaps }, kinds, {
      ...DEFAULT_OPTIONS,
      kinds: [...kinds],
    });
    const created = scripts.flatMap(({ container: { workload: job }, manifests }) =>
      manifests
        .flatMap(({ heredoc }) => heredoc.resources)
        .filter(({ isOperand }) => !isOperand)
        .map(({ kind, name, namespace }) => ({
          key: `${kind}/${name}`,
          job,
          namespace: namespace ?? job.namespace,
        })),
    );
    this.heredocs = groupBy(created, ({ key }) => key);

    const byName = new Map(configMaps.map((each) => [`${each.namespace}/${each.name}`, each]));
    const words = jobs.flatMap((job) => {
      const text = containersOf(job, (name) => byName.get(`${job.namespace}/${name}`))
        .flatMap(({ argv, mounted, environment }) => [
          ...[...argv, ...mounted].map(({ expansion }) => expansion),
          ...environment.values(),
        ])
        .map((each) => each.text)
        .join('\n')
        .toLowerCase();
      return unique(text.split(/[^a-z0-9.-]+/)).map((word) => ({ key: `${job.namespace}/${word}`, job, text }));
    });
    this.words = groupBy(words, ({ key }) => key);
  }

  /** The Jobs that hold the template in a heredoc. */
  creating({ kind, name, namespace }: TemplateRef): Resource[] {
    const found = this.heredocs.get(`${kind}/${name}`) ?? [];
    return unique(found.filter((each) => each.namespace === namespace).map(({ job }) => job));
  }

  /** Those, or failing them, the Jobs that have its kind and its name anywhere in a script. */
  naming(ref: TemplateRef): Resource[] {
    const creating = this.creating(ref);
    if (creating.length > 0) return creating;
    const found = this.words.get(`${ref.namespace}/${ref.name}`) ?? [];
    return found.filter(({ text }) => text.includes(ref.kind.toLowerCase())).map(({ job }) => job);
  }
}
