import { adviceOn } from './advice/advice.js';
import type { KubectlCall } from '../../naming/jobs/kubectl.js';
import { lineIn, type HeredocManifest, type Script } from '../../naming/jobs/script.js';
import { groupBy } from '../../lib/collections.js';
import type { Problem } from '../../lib/findings/finding.js';
import { describeOrigin, originsIn } from '../../lib/placeholder.js';
import type { Resource } from '../../lib/kube/resource.js';
import type { Renaming, Template } from '../renaming.js';
import { lineOfCall, linkCommands, typeMeans } from '../scripts.js';
import { Targets } from '../targets.js';

/** A template that a Job creates, with the script and the heredoc that do it. */
export interface Creation {
  template: Template;
  script: Script;
  manifest: HeredocManifest;
}

/** Each template that a script creates and we name. */
export function creations({ scripts, templates }: Renaming): Creation[] {
  const managed = new Map(
    templates.filter((template) => template.managed).map((template) => [template.resource, template]),
  );
  return scripts.flatMap((script) =>
    script.manifests.flatMap((manifest) =>
      manifest.heredoc.resources.flatMap((resource) => {
        const template = managed.get(resource);
        return template ? [{ template, script, manifest }] : [];
      }),
    ),
  );
}

export function unexaminedScripts({ scripts }: Renaming): Problem[] {
  return scripts
    .filter((script) => !adviceOn(script))
    .map(({ host }) => ({
      code: 'unexamined-script',
      resource: host.resource,
      path: host.path,
      says: 'has a script that is too intricate to search for unhashed inputs and unmoved commands',
      fix: 'split the script, or assign each variable in fewer places.',
    }));
}

/** Templates in heredocs that the chart can change without changing their hash. */
export function unhashedInputs(renaming: Renaming): Problem[] {
  return creations(renaming).flatMap(({ template: { resource, spec }, script, manifest }): Problem[] => {
    const { hiddenInputs = [], alteredBy = [] } = adviceOn(script)?.manifests.get(manifest) ?? {};
    const hidden = originsIn(spec ?? null).filter((origin) => hiddenInputs.includes(origin));
    const problem = { code: 'unhashed-input', resource, path: ['spec'] } as const;
    return [
      ...hidden.map((origin) => ({
        ...problem,
        says: `takes ${describeOrigin(origin)} from text of the chart that the hash cannot see, so changing it renames nothing`,
        fix: 'let Helm compute the value into an env entry, or write its literal parts in the heredoc itself.',
      })),
      ...alteredBy.map((program) => ({
        ...problem,
        says: `may be changed by ${program} before kubectl reads it, and the hash cannot see that`,
        fix: 'write the whole template in one unquoted heredoc, and hand that to kubectl.',
      })),
    ];
  });
}

/**
 * A new run-time value keeps the template's name, and its spec is immutable, so the script has to be able to delete it.
 */
export function missingReplacePaths(renaming: Renaming): Problem[] {
  const scriptsOf = groupBy(renaming.scripts, ({ container }): Resource => container.workload);
  return creations(renaming).flatMap(({ template, script, manifest }): Problem[] => {
    const origins = originsIn(template.spec ?? null);
    const replaces = ({ verb, flags }: KubectlCall): boolean => verb === 'delete' || flags.get('force') === 'true';
    const deletesBySelector = ({ verb, types, objects }: KubectlCall): boolean =>
      verb === 'delete' && objects.length === 0 && types.some((type) => typeMeans(type, template));
    const deletesByManifest = ({ calls, heredoc }: HeredocManifest): boolean =>
      calls.some(({ verb }) => verb === 'delete') &&
      heredoc.resources.some(({ kind, name }) => kind === template.kind && name === template.givenName);
    const deletes = (each: Script): boolean =>
      each.manifests.some(deletesByManifest) ||
      each.calls.some(deletesBySelector) ||
      linkCommands(each, new Targets([template])).some(({ call }) => call.verb === 'delete');
    if (
      origins.length === 0 ||
      manifest.calls.some(replaces) ||
      scriptsOf.get(script.container.workload)?.some(deletes)
    )
      return [];
    return [
      {
        code: 'no-replace-path',
        resource: template.resource,
        path: ['spec'],
        says: `is never deleted, so a new ${origins.map(describeOrigin).join(', ')} would be rejected under the same name`,
        fix: 'when the apply is refused as immutable, delete the template and apply it again.',
      },
    ];
  });
}

/** kubectl commands that would still use the old name of a template or a Job. */
export function unmovedCommands({ scripts, templates, jobs }: Renaming): Problem[] {
  const renamedKinds = [
    ...groupBy(
      templates.filter(({ name, givenName }) => name !== givenName),
      ({ kind }) => kind,
    ).values(),
  ];
  const jobTargets = new Targets(jobs);
  const problem = (call: KubectlCall, says: string, fix: string): Problem => {
    const { resource, path } = call.host;
    return { code: 'unmoved-command', resource, path, line: lineOfCall(call), says, fix };
  };
  return scripts.flatMap((script) => [
    ...script.calls
      .filter(({ objects }) =>
        objects.some(
          (object) =>
            adviceOn(script)?.hiddenNames.has(object) &&
            renamedKinds.some(([template]) => object.types.some((type) => typeMeans(type, template))),
        ),
      )
      .map((call) =>
        problem(
          call,
          'has a kubectl command whose template name cannot be worked out, so it is not moved',
          'write the name from literal variables.',
        ),
      ),
    ...linkCommands(script, jobTargets).map(({ call, name }) =>
      problem(
        call,
        `has a kubectl command that names the Job ${name}, which gets a new name`,
        'select the Job by a label.',
      ),
    ),
  ]);
}

/** A template's type and its old name in the same piece of text, outside any kubectl argument that we could move. */
export function unmovedMentions({ scripts, templates }: Renaming): Problem[] {
  const renamed = new Targets(templates.filter(({ name, givenName }) => name !== givenName));
  return scripts
    .flatMap((script) => adviceOn(script)?.mentions ?? [])
    .flatMap(({ host, offset, words }): Problem[] => {
      const isAbout = (template: Template): boolean =>
        [...words].some(
          (word) =>
            typeMeans(word.toLowerCase(), template) ||
            (word === 'configRef' && template.group.startsWith('bootstrap.')),
        );
      const template = [...words].flatMap((word) => renamed.named(word)).find(isAbout);
      if (!template) return [];
      return [
        {
          code: 'unmoved-command',
          resource: host.resource,
          path: host.path,
          line: lineIn(host, offset),
          says: `seems to use the old name of the ${template.kind} ${template.givenName} in a way that cannot be followed, so it is not moved`,
          fix: 'name the template only as an argument of a plain kubectl command, or in a heredoc that holds an object.',
        },
      ];
    });
}
