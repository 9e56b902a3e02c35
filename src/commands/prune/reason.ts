/** Why a template stays or goes. */
export interface Reason {
  code:
    | 'referenced'
    | 'named-by-job'
    | 'in-release'
    | 'release-unsettled'
    | 'release-unreadable'
    | 'topology-owned'
    | 'skipped'
    | 'terminating'
    | 'too-young'
    | 'keep-last'
    | 'changed'
    | 'stopped'
    | 'unused';
  message: string;
}

/** Something needs the template, as against a mere doubt or a rule of the policy. */
export function isUse({ code }: Reason): boolean {
  return code === 'referenced' || code === 'named-by-job' || code === 'in-release';
}
