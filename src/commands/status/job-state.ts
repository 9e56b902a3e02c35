import { getIn, stringAt } from '../../lib/json.js';
import { withoutValues } from '../../lib/secrets/messages.js';
import { plural } from '../../lib/text.js';
import { conditionIs, conditionOf, countAt } from '../../capi/state.js';
import type { Resource } from '../../lib/kube/resource.js';

/** A Job that is to create a missing template: `edge-config`, say, which has `failed` with BackoffLimitExceeded. */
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
  const failure = ['Failed', 'FailureTarget'].find((type) => conditionIs(job, type));
  if (failure) {
    const words = ['reason', 'message'].map((key) => stringAt(conditionOf(job, failure), key));
    return as('failed', withoutValues(words.filter(Boolean).join(': ')));
  }
  if (conditionIs(job, 'Complete')) return as('complete');
  if (getIn(job.value, 'spec', 'suspend') === true) return as('suspended');
  const failed = countAt(job, 'status', 'failed');
  const started = failed > 0 || countAt(job, 'status', 'active') > 0;
  return as(started ? 'running' : 'pending', failed > 0 ? `${plural(failed, 'pod')} failed so far` : '');
}
