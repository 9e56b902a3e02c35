import { stringAt } from '../lib/json.js';
import { withoutFinalNewlines } from '../lib/text.js';
import { isAlteredByReprint } from './helm-versions.js';
import { ANNOTATION, annotationOf, MANAGED_LABEL, type Resource } from '../lib/kube/resource.js';
import { stampOf } from '../naming/digest.js';
import { finalBlockOf } from '../naming/newlines.js';
import type { Options } from '../config/options.js';
import type { Pin } from '../config/pins.js';
import { Draft } from './draft.js';
import { NAME_PATH, type Template } from './renaming.js';

/** The first stops Argo CD from deleting the old template. The second stops it from reporting OutOfSync for that. */
const ARGO_OPTIONS = {
  'argocd.argoproj.io/sync-options': 'Prune=false',
  'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
};

/** Adds `option` to a comma-separated list, in place of any other value for it. */
function withArgoOption(written: string, option: string): string {
  const nameOf = (each: string): string | undefined => each.split('=')[0];
  const others = written.split(',').map((each) => each.trim());
  return [...others.filter((each) => each !== '' && nameOf(each) !== nameOf(option)), option].join(',');
}

/**
 * Gives a Job's last block the final newlines of the live Job. Helm 4 can drop one, and a pod template is immutable.
 */
function restoreJobNewline(draft: Draft, job: Resource, { newlines }: Pin): void {
  const block = finalBlockOf(job);
  // The chart may since have put another field last, and that must not gain a newline.
  if (block?.value.includes('\n') && newlines?.job !== undefined)
    draft.set(job, block.path, withoutFinalNewlines(block.value) + '\n'.repeat(newlines.job));
}

/** Writes a template's new name, our label and annotations, and its spec exactly as it was hashed. */
export function stampTemplate(draft: Draft, template: Template, options: Options): void {
  const { resource, spec, digest } = template;
  if (!template.managed || spec === undefined || digest === undefined) return;
  draft.set(resource, ['spec'], spec);
  // An adopted template in a heredoc gets no label or annotation: a changed script would run again, as a new Job.
  if (template.pin && resource.host && template.name === template.sourceName)
    return restoreJobNewline(draft, resource.host.workload, template.pin);
  const annotate = (key: string, value: string): void => draft.set(resource, ['metadata', 'annotations', key], value);

  draft.set(resource, NAME_PATH, template.name);
  annotate(ANNOTATION.sourceName, template.sourceName);
  annotate(ANNOTATION.digest, stampOf(digest));
  if (options.keep && !resource.host) annotate(ANNOTATION.resourcePolicy, 'keep');
  if (options.argocd && !resource.host)
    for (const [key, option] of Object.entries(ARGO_OPTIONS))
      annotate(key, withArgoOption(annotationOf(resource.value, key) ?? '', option));
  draft.set(resource, ['metadata', 'labels', MANAGED_LABEL], 'true');

  const value = draft.valueOf(resource);
  const alteredByHelm4 = resource.blocks.filter(
    ({ path, folded }) => path[0] === 'spec' && isAlteredByReprint({ folded, value: stringAt(value, ...path) ?? '' }),
  );
  draft.requote(
    resource,
    alteredByHelm4.map(({ path }) => path),
  );
}
