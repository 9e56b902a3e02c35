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

/** Argo CD keeps an outgoing template, and stays in sync, only with both. */
const ARGO_OPTIONS = {
  'argocd.argoproj.io/sync-options': 'Prune=false',
  'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
};

/** The chart's other options stay, but not another value for this one. */
function withArgoOption(written: string, option: string): string {
  const nameOf = (each: string): string | undefined => each.split('=')[0];
  const others = written.split(',').map((each) => each.trim());
  return [...others.filter((each) => each !== '' && nameOf(each) !== nameOf(option)), option].join(',');
}

/** Helm 4 can drop a newline from a Job that keeps its name, and its pod template is immutable. */
function restoreJob(draft: Draft, job: Resource, { newlines }: Pin): void {
  const block = finalBlockOf(job);
  // The chart may since have put another field last, and that must not gain a newline.
  if (block?.value.includes('\n') && newlines?.job !== undefined)
    draft.set(job, block.path, withoutFinalNewlines(block.value) + '\n'.repeat(newlines.job));
}

/** Writes a template's new name, our marks, and its spec exactly as it was hashed. */
export function stampTemplate(draft: Draft, template: Template, options: Options): void {
  const { resource, spec, digest } = template;
  if (!template.managed || spec === undefined || digest === undefined) return;
  draft.set(resource, ['spec'], spec);
  // Marks would change the script, and so start the Job again under a new name.
  if (template.pin && resource.host && template.name === template.sourceName)
    return restoreJob(draft, resource.host.workload, template.pin);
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
  const fragile = resource.blocks.filter(
    ({ path, folded }) => path[0] === 'spec' && isAlteredByReprint({ folded, value: stringAt(value, ...path) ?? '' }),
  );
  draft.requote(
    resource,
    fragile.map(({ path }) => path),
  );
}
