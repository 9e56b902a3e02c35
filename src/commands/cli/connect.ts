import { HELM_OVERRIDES, type Connection } from '../../system/kubectl/connection.js';
import { Kubectl } from '../../system/kubectl/kubectl.js';
import { UsageError } from '../../lib/errors.js';
import { ALL_NAMESPACES, type Scope } from '../../system/kubectl/cluster.js';
import { durationFlag, type Arguments, type Flags } from './flags.js';
import { stopWithHelm } from '../../system/signals.js';
import { say } from '../../system/terminal.js';

export const CLUSTER_FLAGS: Flags = {
  kubeconfig: { value: 'FILE', help: 'the kubeconfig to use' },
  context: { value: 'NAME', alias: 'kube-context', help: 'the context to use' },
  namespace: { value: 'NAME', short: 'n', help: "the release's namespace (default: the context's)" },
  timeout: { value: 'DURATION', help: 'give up on a call of kubectl after this long (default 60s)' },
};

export const ALL_NAMESPACES_FLAG: Flags = { 'all-namespaces': { short: 'A', help: 'look in every namespace' } };

/**
 * The cluster and namespace that the flags name, as in `{ context: 'prod', namespace: 'tenant-a' }`. Helm takes such
 * flags off a plugin's command line and sets HELM_* variables instead, so those fill in whatever is missing.
 */
export interface Destination extends Partial<Connection> {
  namespace?: string | undefined;
  /** The namespace that a config file gave. */
  configured?: string | undefined;
}

function namespaceFor({ namespace, configured }: Destination, ofContext: string): string {
  const ofHelm = process.env.HELM_NAMESPACE || undefined;
  // Helm sets its variable even when no -n was given, so the context's namespace may or may not have been asked for.
  if (!namespace && configured && ofHelm === ofContext && ofHelm !== configured)
    throw new UsageError(
      `the config file says namespace ${configured}, and Helm says ${ofHelm}; pass -n ${configured}`,
    );
  return namespace ?? ofHelm ?? configured ?? ofContext;
}

/** Also tells the user, on stderr, which context and namespace are used. */
export async function connectTo(destination: Destination, everywhere = false): Promise<Kubectl> {
  // Nothing that works on a cluster may outlive the command that the user has stopped.
  stopWithHelm();
  const { kubeconfig, context = process.env.HELM_KUBECONTEXT || undefined, timeoutSeconds = 60 } = destination;
  const ofHelm = Object.entries(HELM_OVERRIDES).map(([name, variable]) => [name, process.env[variable]] as const);
  const overrides = { ...Object.fromEntries(ofHelm), ...destination.overrides };
  const cluster = await Kubectl.connect({ kubeconfig, context, overrides, timeoutSeconds }, (ofContext) =>
    namespaceFor(destination, ofContext),
  );
  say(`Using the context ${cluster.context}, ${everywhere ? 'all namespaces' : `namespace ${cluster.namespace}`}`);
  return cluster;
}

/** Connects by `CLUSTER_FLAGS`. */
export async function connect(args: Arguments, configured?: string): Promise<{ cluster: Kubectl; scope: Scope }> {
  const everywhere = args.has('all-namespaces');
  if (everywhere && args.has('namespace')) throw new UsageError('give either --namespace or --all-namespaces');
  const [kubeconfig, context, namespace] = ['kubeconfig', 'context', 'namespace'].map((name) => args.last(name));
  const timeoutSeconds = Math.min(durationFlag(args, 'timeout', '60s'), 86400);
  const cluster = await connectTo({ kubeconfig, context, namespace, configured, timeoutSeconds }, everywhere);
  return { cluster, scope: everywhere ? ALL_NAMESPACES : cluster.namespace };
}
