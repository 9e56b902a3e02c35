// Cluster API 1.12 can hand a roll to a runtime extension, which then changes the running machines. Checked against
// v1.14.0: core/reconcilers/machinedeployment/machinedeployment_canupdatemachineset.go.
import { getIn, listAt, stringAt } from '../lib/json.js';
import { CORE_GROUP } from '../lib/kube/groups.js';
import type { Resource } from '../lib/kube/resource.js';
import { readSelector, selects } from '../lib/kube/selector.js';
import type { Pool } from './pool.js';

export const EXTENSION_GROUP = `runtime.${CORE_GROUP}`;
const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

/** An ExtensionConfig that has an in-place hook. Until Cluster API has asked it for its hooks, any one may have. */
function isUpdateExtension({ group, kind, value }: Resource): boolean {
  if (group !== EXTENSION_GROUP || kind !== 'ExtensionConfig') return false;
  const hooks = listAt(value, 'status', 'handlers').map((handler) => stringAt(handler, 'requestHook', 'hook') ?? '');
  return hooks.length === 0 || hooks.some((hook) => /^(Can)?UpdateMachine/.test(hook));
}

/** Those that are registered, or about to be. A live one has a status, which tells more than its copy in a render. */
export function updateExtensions(live: readonly Resource[], rendered: readonly Resource[]): Resource[] {
  const added = rendered.filter(({ name }) => !live.some((each) => each.name === name));
  return [...live, ...added].filter(isUpdateExtension);
}

/** Of a namespace's labels we know only its name, so a selector's other requirements are taken to hold. */
export function mayUpdate({ value }: Resource, { type, namespace }: Pool): boolean {
  if (type !== 'deployment' && type !== 'control-plane' && type !== 'class') return false;
  if (type === 'class' || namespace === undefined) return true;
  const byName = readSelector(getIn(value, 'spec', 'namespaceSelector') ?? {})?.filter(
    ({ key }) => key === NAMESPACE_NAME,
  );
  return selects(byName ?? [], { metadata: { labels: { [NAMESPACE_NAME]: namespace } } });
}
