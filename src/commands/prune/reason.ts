/** Why a template is kept or deleted: `referenced`, with the message "named by MachineSet prod/blue-x7k2p". */
export interface Reason {
  code:
    | 'referenced'
    | 'named-by-job'
    | 'in-release'
    | 'release-unsettled'
    | 'release-unreadable'
    | 'topology-owned'
    | 'reserved'
    | 'skipped'
    | 'terminating'
    | 'too-young'
    | 'keep-last'
    | 'changed'
    | 'stopped'
    | 'unused';
  message: string;
}

/** Whether something needs the template. Every other reason is a doubt, or a rule of the policy. */
export function isUse({ code }: Reason): boolean {
  return code === 'referenced' || code === 'named-by-job' || code === 'in-release';
}
