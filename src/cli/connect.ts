import { Kubectl } from '../adapters/kubectl.js';
import { UsageError } from '../base/errors.js';
import { ALL_NAMESPACES, type Cluster, type Scope } from '../ports/cluster.js';
import { Arguments, type Flags } from './flags.js';
import { say } from './io.js';

export const CLUSTER_FLAGS: Flags = {
  kubeconfig: { value: 'FILE', help: 'the kubeconfig to use' },
  context: { value: 'NAME', help: 'the context to use' },
  namespace: { value: 'NAME', short: 'n', help: "the release's namespace (default: the context's)" },
  timeout: { value: 'DURATION', help: 'give up on a call of kubectl after this long (default 60s)' },
};

export const ALL_NAMESPACES_FLAG: Flags = { 'all-namespaces': { short: 'A', help: 'look in every namespace' } };

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86400 };

/** A flag such as `90s` or `1h30m`, in seconds. */
export function durationFlag(args: Arguments, name: string, fallback: string): number {
  const text = args.last(name) ?? fallback;
  if (!/^(0|(\d{1,6}[smhd])+)$/.test(text))
    throw new UsageError(`--${name} takes a duration such as 90s, 15m or 1h30m, not "${text}"`);
  return [...text.matchAll(/(\d+)([smhd])/g)].reduce(
    (sum, [, count, unit = 's']) => sum + Number(count) * (UNIT_SECONDS[unit] ?? 0),
    0,
  );
}

/** Says on stderr which cluster is meant. `namespace` is the one that a config file gave. */
export async function connect(args: Arguments, namespace?: string): Promise<{ cluster: Cluster; scope: Scope }> {
  const everywhere = args.has('all-namespaces');
  if (everywhere && args.has('namespace')) throw new UsageError('give either --namespace or --all-namespaces');
  const cluster = await Kubectl.connect({
    kubeconfig: args.last('kubeconfig'),
    context: args.last('context'),
    namespace: args.last('namespace') ?? namespace,
    timeoutSeconds: Math.min(durationFlag(args, 'timeout', '60s'), 86400),
  });
  say(`Using the context ${cluster.context}, ${everywhere ? 'all namespaces' : `namespace ${cluster.namespace}`}`);
  return { cluster, scope: everywhere ? ALL_NAMESPACES : cluster.namespace };
}
