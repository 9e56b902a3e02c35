import { formatPath, type Path } from '../json.js';
import { describe } from '../kube/identity.js';
import { ANNOTATION, annotationOf, type Resource } from '../kube/resource.js';
import { shownPath } from '../secrets/show.js';
import { CATALOGUE, type Code } from './catalogue.js';
import type { Severity } from './entry.js';

export interface ResourceName {
  kind: string;
  namespace: string | null;
  name: string | null;
}

/**
 * One error, warning or note as the user sees it, in text or JSON. For example, `dangling-reference` with the message
 * "MachineDeployment edge refers to a TalosConfigTemplate that is not rendered", its file and line, and a fix.
 */
export interface Finding {
  code: Code;
  /** For a machine config: which of the code's rules it breaks. */
  rule?: string;
  severity: Severity;
  message: string;
  fix: string;
  resource: ResourceName | null;
  /** The chart file. */
  source: string | null;
  /** The line of the stream, from 1. */
  line: number | null;
  path?: string;
  /** The name at fault. Never a value from a machine config. */
  value?: string;
  /** The file, or the values file, that it was found with. */
  run?: string;
}

/**
 * What a check returns. `toFindings` drops those that the user ignores, and gives the rest a message, a file and a
 * line.
 */
export interface Problem {
  code: Code;
  rule?: string;
  resource: Resource;
  path: Path;
  /** The stream line, for when `path` leads to many lines, as in a script. */
  line?: number;
  /** The check is not sure, so a code that is an error is reported as a warning. */
  isDoubtful?: boolean;
  /** The message after the resource's kind and name, such as "has no spec". */
  says: string;
  fix: string;
  value?: string;
}

export function nameOf({ kind, namespace, name }: Resource): ResourceName {
  return { kind, namespace: namespace ?? null, name: name ?? null };
}

/** A finding about the text itself, where no resource could be read. */
export function inputFinding(code: Code, message: string, where: Partial<Finding> = {}): Finding {
  const { severity, remedy } = CATALOGUE[code];
  return { code, severity, message, fix: remedy, resource: null, source: null, line: null, ...where };
}

interface IgnoreOptions {
  ignore: readonly string[];
}

function ignoredBy(resource: Resource | undefined, code: string): boolean {
  if (!resource) return false;
  const codes = annotationOf(resource.value, ANNOTATION.ignore)?.split(/[\s,]+/) ?? [];
  return codes.includes(code) || ignoredBy(resource.host?.resource, code) || ignoredBy(resource.host?.workload, code);
}

export function isIgnored({ code, rule, resource }: Problem, { ignore }: IgnoreOptions): boolean {
  const isDropped = (name: string): boolean => ignore.includes(name) || ignoredBy(resource, name);
  return !CATALOGUE[code].cannotBeIgnored && (isDropped(code) || (rule !== undefined && isDropped(rule)));
}

export function toFindings(problems: readonly Problem[], options: IgnoreOptions): Finding[] {
  return problems
    .filter((problem) => !isIgnored(problem, options))
    .map(({ code, rule, resource, path, line, says, fix, value, isDoubtful }) => ({
      code,
      ...(rule !== undefined && { rule }),
      severity: isDoubtful && CATALOGUE[code].severity === 'error' ? 'warning' : CATALOGUE[code].severity,
      message: `${describe(resource)}${resource.host ? `, in the script of ${describe(resource.host.workload)},` : ''} ${says}`,
      fix,
      resource: nameOf(resource),
      source: resource.source ?? null,
      line: (line ?? resource.lineOf(path)) || null,
      ...(path.length > 0 && { path: formatPath(shownPath(path)) }),
      ...(value !== undefined && { value }),
    }));
}

export function fails(findings: readonly Finding[], { strict }: { strict: boolean }): boolean {
  return findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
}
