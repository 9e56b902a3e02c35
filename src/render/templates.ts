import { groupBy } from '../lib/collections.js';
import { getIn, isObject, setIn, stringAt, type JsonObject, type Path } from '../lib/json.js';
import { describeOrigin, hasPlaceholder, originsIn } from '../lib/placeholder.js';
import { isProviderGroup } from '../lib/kube/groups.js';
import type { Problem } from '../lib/findings/finding.js';
import { inNamespace } from '../lib/kube/identity.js';
import type { Reference } from '../lib/kube/references.js';
import { ANNOTATION, annotationOf, isSkipped, type Resource } from '../lib/kube/resource.js';
import { digestOf, inexactNumberIn, stampOf } from '../naming/digest.js';
import { endsInOwnHash, templateName } from '../naming/name.js';
import { withFinalNewlines } from '../naming/newlines.js';
import { isRenamedKind, type Options } from '../config/options.js';
import type { Pin } from '../config/pins.js';
import { Draft } from './draft.js';
import { NAME_PATH, type LivePin, type RenameOptions, type Template } from './renaming.js';
import { linkTo, movedName, Targets } from './targets.js';

const OR_SKIP = `, or annotate the template ${ANNOTATION.skip}: "true".`;

export function isTemplate(resource: Resource, options: Options): boolean {
  const mayBeOurs =
    isProviderGroup(resource.group) || (!resource.group && hasPlaceholder(stringAt(resource.value, 'apiVersion')));
  return mayBeOurs && !resource.isOperand && isRenamedKind(resource.kind, options);
}

function invalid(resource: Resource, path: Path, says: string, fix: string): Problem {
  return { code: 'invalid-template', resource, path, says, fix: fix + OR_SKIP };
}

const MUST_BE_KNOWN: readonly Path[] = [
  NAME_PATH,
  ['spec'],
  ['metadata'],
  ['metadata', 'annotations'],
  ['metadata', 'labels'],
];

/** A heredoc may hold values that only the running script knows, but not at `MUST_BE_KNOWN`. */
function unresolvedIn(resource: Resource): Problem | undefined {
  const path = [...MUST_BE_KNOWN, ...(resource.group ? [] : [['apiVersion']])].find((each) =>
    hasPlaceholder(stringAt(resource.value, ...each)),
  );
  if (!path) return undefined;
  const origins = originsIn(stringAt(resource.value, ...path) ?? '')
    .map(describeOrigin)
    .join(', ');
  const fix = `build it from literal env entries or from one plain assignment, with one heredoc for each template${OR_SKIP}`;
  return {
    code: 'unresolved-template',
    resource,
    path,
    says: `depends on ${origins}, which only the running script knows`,
    fix,
  };
}

function problemOf(resource: Resource, value: JsonObject): Problem | undefined {
  const { name } = resource;
  const unresolved = resource.host && unresolvedIn(resource);
  if (unresolved) return unresolved;
  if (name === undefined) return invalid(resource, NAME_PATH, 'has no name', 'set metadata.name to a string');
  if (!isObject(value.spec)) return invalid(resource, ['spec'], 'has no spec', 'give it a spec');
  for (const key of ['annotations', 'labels']) {
    if (isObject(getIn(value, 'metadata', key) ?? {})) continue;
    return invalid(resource, ['metadata', key], `has ${key} that are not a mapping`, `write the ${key} as key: value`);
  }
  const inexact = inexactNumberIn(value.spec);
  return (
    inexact &&
    invalid(resource, ['spec', ...inexact], 'holds a number that cannot be hashed exactly', 'quote the number')
  );
}

/** Finds the templates and gives each its digest and its name. */
export function nameTemplates(
  draft: Draft,
  resources: readonly Resource[],
  references: readonly Reference[],
  options: RenameOptions,
): { templates: Template[]; problems: Problem[] } {
  const templates: Template[] = [];
  const problems: Problem[] = [];
  const unnamed = new Set<Template>();
  for (const resource of resources.filter((candidate) => isTemplate(candidate, options))) {
    const { group, kind, namespace, name } = resource;
    const fault = problemOf(resource, draft.valueOf(resource));
    const skipped = isSkipped(resource);
    if (fault && !skipped) problems.push(fault);
    if (name === undefined) continue;
    const names = { givenName: name, sourceName: name, name };
    const template = {
      resource,
      group,
      kind,
      namespace,
      ...names,
      spec: undefined,
      digest: undefined,
      managed: !fault && !skipped,
    };
    templates.push(template);
    if (!fault) unnamed.add(template);
  }

  const targets = new Targets(templates);
  const referencesInSpec = groupBy(
    references.filter(({ path }) => path[0] === 'spec'),
    ({ resource }) => resource,
  );
  const allPins: (Pin & Partial<LivePin>)[] = [
    // When our output is read again, the template has its live name, so the pin has to match that too.
    ...(options.livePins ?? []).flatMap((pin) => [pin, { ...pin, name: pin.liveName }]),
    ...options.pins,
  ];
  const pins = groupBy(allPins, ({ kind, name, digest }) => `${kind}/${name}/${digest}`);
  const beingNamed = new Set<Template>();

  /** A spec that names another template is hashed with that template's new name in it. */
  const withReferencesMoved = ({ resource }: Template): JsonObject => {
    let value = draft.valueOf(resource);
    for (const reference of referencesInSpec.get(resource) ?? []) {
      const matches = targets.matching(reference);
      if (matches.some((match) => match.managed && beingNamed.has(match))) {
        problems.push(invalid(resource, reference.path, 'refers to itself through its spec', 'remove the reference'));
        continue;
      }
      for (const match of matches) if (match.managed) assignName(match);
      const name = movedName(linkTo(reference, 'object', matches));
      if (name !== undefined) value = setIn(value, reference.path, name);
    }
    return value;
  };

  const assignName = (template: Template): void => {
    if (!unnamed.delete(template)) return;
    beingNamed.add(template);
    const { resource, givenName } = template;
    template.spec = withFinalNewlines(template.kind, withReferencesMoved(template).spec as JsonObject);
    const digest = (template.digest = digestOf(template.spec));
    const isRenamed = template.managed && !options.asIs;
    const [pin] = isRenamed
      ? inNamespace(pins.get(`${template.kind}/${givenName}/${stampOf(digest)}`) ?? [], template.namespace)
      : [];
    if (endsInOwnHash(givenName, digest) || pin?.liveName === givenName)
      template.sourceName = annotationOf(resource.value, ANNOTATION.sourceName) ?? givenName;
    if (pin)
      Object.assign(template, {
        pin,
        name: pin.liveName ?? givenName,
        spec: withFinalNewlines(template.kind, template.spec, pin),
      });
    else if (isRenamed) template.name = templateName(givenName, digest, options.hashLength);
    beingNamed.delete(template);
  };

  templates.forEach(assignName);
  return { templates, problems };
}
