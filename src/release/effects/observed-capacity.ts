import { getIn, listAt, stringAt } from '../../lib/json.js';
import { plural } from '../../lib/text.js';
import { deletedAt } from '../../capi/state.js';
import type { Resource } from '../../lib/kube/resource.js';
import type { Pool } from '../../capi/pool.js';

/** How many of a pool's machines can run at once, such as 3 because "the ServerClass gpu has 0 free servers". */
export interface Capacity {
  machines: number;
  /** What shows it, unless the user said so. */
  evidence?: string;
}

/** Where a pool on Sidero Metal gets its servers. */
function serverSourceOf({ uses }: Pool): { server?: string; serverClass?: string } {
  const template = uses.find(({ kind }) => kind === 'MetalMachineTemplate')?.template;
  const named = (key: string): string | undefined => stringAt(template?.value, 'spec', 'template', 'spec', key, 'name');
  return { server: named('serverRef'), serverClass: named('serverClassRef') };
}

function waitsForHost(machine: Resource): boolean {
  const { value } = machine;
  return (
    stringAt(value, 'status', 'phase') === 'Provisioning' && !getIn(value, 'spec', 'providerID') && !deletedAt(machine)
  );
}

/** What the cluster shows of a pool's capacity, if anything. `size` is the number of its `machines`. */
export function observedCapacity(
  before: Pool,
  after: Pool,
  {
    machines,
    size,
    serverClasses,
  }: { machines: readonly Resource[]; size: number; serverClasses: readonly Resource[] },
): Capacity | undefined {
  const [old, { server, serverClass }] = [serverSourceOf(before), serverSourceOf(after)];
  if (server !== undefined && server === old.server)
    return { machines: 1, evidence: `it is tied to the Server ${server}` };

  const waiting = machines.filter(waitsForHost);
  const hosted = size - waiting.length;
  const found = serverClasses.find(({ name }) => name === serverClass);
  if (found?.value.status && serverClass === old.serverClass && hosted > 0) {
    const free = listAt(found.value, 'status', 'serversAvailable').length;
    return { machines: hosted + free, evidence: `the ServerClass ${serverClass} has ${plural(free, 'free server')}` };
  }
  const [first] = waiting;
  return first && hosted > 0
    ? { machines: hosted, evidence: `the Machine ${first.name} is waiting for a host` }
    : undefined;
}
