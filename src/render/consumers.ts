import { groupBy } from '../lib/collections.js';
import { formatPath } from '../lib/json.js';
import { nameOf } from '../lib/findings/finding.js';
import type { Renaming } from './renaming.js';
import type { TemplateReport } from './results.js';

/** Each template with its consumers, as the JSON report gives them. */
export function reportTemplates({ templates, links }: Renaming): TemplateReport[] {
  const uses = groupBy(
    links.flatMap((link) => link.targets.map((target) => ({ target, link }))),
    ({ target }) => target,
  );
  return templates.map((template) => ({
    kind: template.kind,
    namespace: template.namespace ?? null,
    sourceName: template.sourceName,
    name: template.name,
    digest: template.digest ?? null,
    managed: template.managed,
    consumers: (uses.get(template) ?? []).map(({ link }) => ({
      ...nameOf(link.resource),
      path: formatPath(link.path),
    })),
  }));
}
