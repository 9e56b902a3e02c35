import { UsageError } from '../../base/errors.js';
import { stringAt } from '../../base/json.js';
import { keyOf } from '../../kube/identity.js';
import type { Resource } from '../../kube/resource.js';
import { judge, type Policy, type PruneDecision, type Survey } from '../../pools/prune/judge.js';
import type { Action, PrunedTemplate, PruneReport, Reason } from '../../report/prune.js';

/** A long run of deletions must not go on trusting one check. */
export const CHECK_LASTS_MS = 15_000;

export type Removal = 'deleted' | 'gone' | 'changed';

/** Whatever has an effect. A failure is a UsageError. */
export interface Access {
  survey(): Promise<Survey>;
  remove(template: Resource): Promise<Removal>;
  now(): number;
}

type Sweep = Pick<PruneReport, 'sawAllNamespaces' | 'error' | 'templates'>;
type Outcome = [Action, Reason[]];

const uidOf = ({ value }: Resource): string => stringAt(value, 'metadata', 'uid') ?? '';

const GONE: Outcome = ['gone', [{ code: 'changed', message: 'deleted or unlabelled by someone else meanwhile' }]];
const CHANGED: Outcome = ['keep', [{ code: 'changed', message: 'recreated or edited since it was checked' }]];
const STOPPED: Outcome = ['keep', [{ code: 'stopped', message: 'unused, but the run stopped before it' }]];
const UNCONFIRMED: Outcome = ['unknown', [{ code: 'stopped', message: 'unused, but the request to delete it failed' }]];

/** Deletes only what the first check and the latest both let go. Each outcome is recorded as soon as it is known. */
async function deleteAll(
  access: Access,
  policy: Policy,
  first: Survey,
  doomed: readonly Resource[],
  outcomes: Map<Resource, Outcome>,
): Promise<void> {
  let latest = new Map<string, PruneDecision>();
  let checkedAt = -Infinity;
  for (const template of doomed) {
    if (access.now() - checkedAt > CHECK_LASTS_MS) {
      const survey = await access.survey();
      if (first.sawAllNamespaces && !survey.sawAllNamespaces)
        throw new UsageError('listing the other namespaces was allowed at first, and is forbidden now');
      latest = new Map(judge(survey, policy, access.now()).map((decision) => [keyOf(decision.template), decision]));
      checkedAt = access.now();
    }
    const again = latest.get(keyOf(template));
    if (!again) outcomes.set(template, GONE);
    else if (uidOf(again.template) !== uidOf(template)) outcomes.set(template, CHANGED);
    else if (!again.goes) outcomes.set(template, ['keep', again.reasons]);
    else {
      outcomes.set(template, UNCONFIRMED);
      const removal = await access.remove(again.template);
      outcomes.set(template, removal === 'deleted' ? [removal, again.reasons] : removal === 'gone' ? GONE : CHANGED);
    }
  }
}

/** Throws if the first check fails. A later failure is returned, with what was done up to it. */
export async function sweep(access: Access, policy: Policy, deletes: boolean): Promise<Sweep> {
  const survey = await access.survey();
  const decisions = judge(survey, policy, access.now());
  const doomed = decisions.filter(({ goes }) => goes).map(({ template }) => template);
  const outcomes = new Map<Resource, Outcome>(deletes ? doomed.map((template) => [template, STOPPED]) : []);
  let error: string | null = null;
  try {
    if (deletes) await deleteAll(access, policy, survey, doomed, outcomes);
  } catch (failure) {
    if (!(failure instanceof UsageError)) throw failure;
    error = failure.message;
  }
  const templates = decisions.map(({ template, goes, reasons: atFirst }): PrunedTemplate => {
    const { kind, namespace = null, name = null } = template;
    const [action, reasons] = outcomes.get(template) ?? [goes ? 'would-delete' : 'keep', atFirst];
    return { kind, namespace, name, uid: uidOf(template), action, reasons };
  });
  return { sawAllNamespaces: survey.sawAllNamespaces, error, templates };
}
