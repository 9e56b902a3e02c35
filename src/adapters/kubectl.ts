import { UsageError } from '../base/errors.js';
import { isObject, listAt, stringAt, type Json } from '../base/json.js';
import { groupOf, liveResource, type Resource } from '../kube/resource.js';
import { runProgram, tryProgram, type Finished } from './program.js';

export interface Connection {
  kubeconfig: string | undefined;
  context: string | undefined;
  namespace: string | undefined;
  /** For each call of kubectl or helm. */
  timeoutSeconds: number;
}

/** A namespace, or every one. */
export type Scope = string | typeof ALL_NAMESPACES;
export const ALL_NAMESPACES = Symbol('all namespaces');

/** A namespaced type that the server can list. */
export interface ApiType {
  /** As kubectl takes it: `machinedeployments.cluster.x-k8s.io`. */
  name: string;
  plural: string;
  apiVersion: string;
  group: string;
  kind: string;
}

const flag = (name: string, value: string | undefined): string[] => (value === undefined ? [] : [`--${name}=${value}`]);

/** Reaches one cluster through kubectl and helm. Every failure is a UsageError in the program's own words. */
export class Cluster {
  private constructor(
    private readonly connection: Connection,
    /** The namespace that was asked for, else the context's. */
    readonly namespace: string,
  ) {}

  /** Settles the context once, so that switching it in another terminal cannot split a run between two clusters. */
  static async connect(connection: Connection): Promise<Cluster> {
    const { kubeconfig, context, namespace } = connection;
    const args = [
      ...flag('kubeconfig', kubeconfig),
      ...flag('context', context),
      'config',
      'view',
      '--minify',
      '--output=json',
    ];
    const view = await tryProgram('kubectl', args, connection);
    const inPod = process.env.KUBERNETES_SERVICE_HOST && kubeconfig === undefined && context === undefined;
    if (!view.succeeded && !inPod) throw new UsageError(`kubectl has no cluster to use:\n${view.stderr.trim()}`);
    const config = view.succeeded ? (JSON.parse(view.stdout) as Json) : null;
    const ofContext = stringAt(config, 'contexts', 0, 'context', 'namespace');
    return new Cluster(
      { ...connection, context: stringAt(config, 'current-context') },
      namespace ?? ofContext ?? 'default',
    );
  }

  get context(): string {
    return this.connection.context ?? '(in-cluster)';
  }

  /** With --request-timeout, kubectl would ignore a pod's own credentials, so the process is timed instead. */
  tryKubectl(args: readonly string[], input?: string): Promise<Finished> {
    const { kubeconfig, context, timeoutSeconds } = this.connection;
    return tryProgram('kubectl', [...flag('kubeconfig', kubeconfig), ...flag('context', context), ...args], {
      input,
      timeoutSeconds,
    });
  }

  async kubectl(args: readonly string[], what: string, input?: string): Promise<string> {
    const { succeeded, stdout, stderr } = await this.tryKubectl(args, input);
    if (!succeeded) throw new UsageError(`${what} failed:\n${stderr.trim()}`);
    return stdout;
  }

  helm(args: readonly string[], what: string): Promise<string> {
    const { kubeconfig, context, timeoutSeconds } = this.connection;
    return runProgram('helm', [...args, ...flag('kubeconfig', kubeconfig), ...flag('kube-context', context)], what, {
      timeoutSeconds,
    });
  }

  async types(): Promise<ApiType[]> {
    const { succeeded, stdout, stderr } = await this.tryKubectl([
      'api-resources',
      '--namespaced',
      '--verbs=list',
      '--no-headers',
    ]);
    // An unrelated aggregated API that is down fails this command too, after it has printed the rest.
    if (!succeeded && (stdout === '' || stderr.includes('cluster.x-k8s.io')))
      throw new UsageError(`cannot reach the cluster:\n${stderr.trim()}`);
    return stdout.split('\n').flatMap((line) => {
      const [plural = '', ...rest] = line.trim().split(/\s+/);
      const [apiVersion = '', , kind] = rest.slice(-3);
      const group = groupOf(apiVersion);
      return kind === undefined
        ? []
        : [{ name: group ? `${plural}.${group}` : plural, plural, apiVersion, group, kind }];
    });
  }

  /** One call for any number of types. It throws if any of them cannot be listed. */
  async list(types: readonly ApiType[], scope: Scope, ...more: string[]): Promise<Resource[]> {
    if (types.length === 0) return [];
    const where = scope === ALL_NAMESPACES ? '--all-namespaces' : `--namespace=${scope}`;
    const output = await this.kubectl(
      ['get', types.map(({ name }) => name).join(','), where, '--output=json', ...more],
      'kubectl get',
    );
    return listAt(JSON.parse(output) as Json, 'items')
      .filter(isObject)
      .map(liveResource);
  }
}
