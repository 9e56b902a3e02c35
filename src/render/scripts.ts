import { groupBy, unique } from '../lib/collections.js';
import { formatPath, getIn, samePath, stringAt } from '../lib/json.js';
import { hasToken } from '../lib/tokens.js';
import type { Problem } from '../lib/findings/finding.js';
import { podTemplatePath, type Container, type ContainerText } from '../naming/jobs/containers.js';
import type { KubectlCall, NamedObject, TextEdit } from '../naming/jobs/kubectl.js';
import { lineIn, namespaceFlag, namespaceFrom, type Script } from '../naming/jobs/script.js';
import { describe, inNamespace, type Identity } from '../lib/kube/identity.js';
import { pluralOf } from '../lib/kube/rbac.js';
import type { Resource } from '../lib/kube/resource.js';
import { jobDigest } from '../naming/digest.js';
import { jobName } from '../naming/name.js';
import type { Options } from '../config/options.js';
import { applySplices } from '../lib/yaml/splice.js';
import type { Draft } from './draft.js';
import { NAME_PATH, type Link, type Target } from './renaming.js';
import { linkTo, movedName, newNames, Targets } from './targets.js';

/** A link in a script, such as `workers` in `kubectl delete talosconfigtemplate workers`. */
export interface CommandLink extends Link {
  script: Script;
  call: KubectlCall;
  object: NamedObject;
}

/** Whether kubectl takes `type`, which may carry a version and a group, for this kind. */
export function typeMeans(type: string, { kind, group }: Pick<Identity, 'kind' | 'group'>): boolean {
  const [resource = '', ...qualifiers] = type.split('.');
  const writtenGroup = qualifiers.join('.').replace(/^v\d\w*\.?/, '');
  return [kind.toLowerCase(), pluralOf(kind)].includes(resource) && group.startsWith(writtenGroup);
}

export function lineOfCall({ host, command }: KubectlCall): number {
  return lineIn(host, command?.pos ?? 0);
}

/** The kubectl arguments of a script that name one of the targets. */
export function linkCommands(script: Script, targets: Targets): CommandLink[] {
  return script.calls.flatMap((call) =>
    call.objects.flatMap((object) => {
      const isEverywhere = call.flags.has('A') || call.flags.has('all-namespaces');
      const namespace = isEverywhere ? undefined : namespaceFrom(namespaceFlag(call), script.container.workload);
      const ofType = targets
        .named(object.name)
        .filter((target) => object.types.some((type) => typeMeans(type, target)));
      const matches = inNamespace(ofType, namespace);
      if (!matches[0]) return [];
      const { resource, path } = call.host;
      const reference = {
        resource,
        path,
        group: matches[0].group,
        kind: matches[0].kind,
        namespace,
        name: object.name,
      };
      return [{ ...linkTo(reference, 'command', matches), script, call, object }];
    }),
  );
}

function unresolved({ resource, path }: ContainerText, says: string, fix: string, line?: number): Problem {
  return { code: 'unresolved-template', resource, path, says, fix, line };
}

function commandEdit(link: CommandLink, problems: Problem[]): TextEdit[] {
  const name = movedName(link);
  if (name === undefined) return [];
  const {
    call,
    object: { argument, types },
    targets,
  } = link;
  const isShared = !types.every((type) => targets.some((target) => typeMeans(type, target)));
  const edit = isShared ? undefined : argument.replace(argument.text.slice(0, -link.name.length) + name);
  if (edit) return [edit];
  const says = `has a kubectl command in which the name of a ${link.kind} cannot move alone`;
  problems.push(
    unresolved(call.host, says, 'give the template a command and a quoted argument of its own.', lineOfCall(call)),
  );
  return [];
}

function textAfter(host: ContainerText, edits: readonly TextEdit[]): string {
  // Each call of a wrapper function finds the wrapper's own arguments again.
  const distinct = [...groupBy(edits, ({ start, end, text }) => `${start} ${end} ${text}`).values()].map(
    ([edit]) => edit,
  );
  const { resource, path, expansion } = host;
  const text = applySplices(stringAt(resource.value, ...path) ?? '', expansion.pullBack(distinct));
  // Helm 4 drops this newline where Helm 3 keeps it, and the Job's name would differ between the two.
  // This decides names, so it never changes.
  const mayHaveLostNewline = edits.length > 0 && samePath(path, resource.finalScalar) && /\n.*[^\n\\]$/.test(text);
  return mayHaveLostNewline ? `${text}\n` : text;
}

/** Writes the changed heredoc objects and kubectl arguments into the strings that hold the scripts. */
export function rewriteScripts(
  draft: Draft,
  scripts: readonly Script[],
  links: readonly CommandLink[],
): { changed: Set<Resource>; problems: Problem[] } {
  const problems: Problem[] = [];
  const edits = groupBy(
    [
      ...scripts.flatMap(({ manifests }) => manifests.flatMap(({ heredoc }) => heredoc.editsFor(draft.changes))),
      ...links.flatMap((link) => commandEdit(link, problems)),
    ],
    ({ host }) => host,
  );
  const containers = new Map<ContainerText, Container>();
  for (const { container, manifests } of scripts)
    for (const { heredoc } of manifests) containers.set(heredoc.host, container);
  for (const { script, call } of links) containers.set(call.host, script.container);
  for (const { container } of scripts) for (const host of container.argv) containers.set(host, container);

  const changed = new Set<Resource>();
  const editedTexts = [...containers].map(([host, { workload }]) => ({
    host,
    workload,
    text: textAfter(host, edits.get(host) ?? []),
  }));
  for (const ofResource of groupBy(editedTexts, ({ host }) => host.resource).values()) {
    for (const sharing of groupBy(ofResource, ({ host }) => formatPath(host.path)).values()) {
      const [{ host, text }] = sharing;
      if (sharing.some((view) => view.text !== text)) {
        const users = unique(sharing.map(({ workload }) => describe(workload))).join(' and ');
        problems.push(
          unresolved(
            host,
            `holds one script that would need several names, for ${users}`,
            'give each pool its own copy of the script.',
          ),
        );
      } else if (edits.has(host) && hasToken(text)) {
        const says =
          'has a script that cannot be edited without writing out a value that only the running script knows';
        const fix =
          'write names and metadata in the heredoc itself, with no alias or variable that also holds such a value.';
        problems.push(unresolved(host, says, fix));
      } else if (edits.has(host)) {
        draft.set(host.resource, host.path, text);
        for (const { workload } of sharing) changed.add(workload);
      }
    }
  }
  return { changed, problems };
}

/** A Job's pod template is immutable, and the Job has to run again, so a changed Job is a new one. */
export function renameJob(draft: Draft, job: Resource, templates: readonly Target[], options: Options): Target[] {
  const { group, kind, namespace, name: givenName } = job;
  if (kind !== 'Job' || givenName === undefined) return [];
  const podTemplate = getIn(draft.valueOf(job), ...(podTemplatePath(job) ?? [])) ?? null;
  const name = jobName(givenName, jobDigest(givenName, podTemplate, newNames(templates)), options.hashLength);
  draft.set(job, NAME_PATH, name);
  return [{ resource: job, group, kind, namespace, givenName, name }];
}
