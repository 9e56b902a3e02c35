import { UsageError } from '../base/errors.js';
import { isObject, listAt, stringAt, type Json, type JsonObject } from '../base/json.js';
import { CORE_GROUP } from '../capi/kinds.js';
import { describe, groupOf } from '../kube/identity.js';
import { liveResource, type Resource } from '../kube/resource.js';
import {
  ALL_NAMESPACES,
  ClusterError,
  type ApiType,
  type Cluster,
  type ClusterFailure,
  type Listing,
  type ListOptions,
  type Scope,
} from '../ports/cluster.js';
import { ProgramTimeout, tryProgram, type Finished } from './program.js';

export interface Connection {
  kubeconfig: string | undefined;
  context: string | undefined;
  namespace: string | undefined;
  /** For each call of kubectl. */
  timeoutSeconds: number;
}

const flag = (name: string, value: string | undefined): string[] => (value === undefined ? [] : [`--${name}=${value}`]);

/** kubectl's warnings and log lines, which come beside any result. */
const CHATTER = /^(Warning: |[IWE]\d{4} |$)/;

/** kubectl gives the server's reason only as prose. This is the one place that reads it. */
const REASONS: readonly [ClusterFailure, RegExp][] = [
  ['forbidden', /^Error from server \(Forbidden\)/],
  // Without a name, it is the whole type that the server does not know.
  ['not-found', /^Error from server \(NotFound\).*" not found/],
  ['conflict', /^Error from server \((Conflict|AlreadyExists)\)/],
  [
    'unreachable',
    /^(Unable to connect|The connection to the server|Error from server \((ServiceUnavailable|Timeout)\))|dial tcp|unexpected EOF/,
  ],
];

function failure(what: string, { stderr }: Finished): ClusterError {
  const lines = stderr.split(/\r?\n/).filter((line) => !CHATTER.test(line));
  const [reason] = REASONS.find(([, text]) => lines.length > 0 && lines.every((line) => text.test(line))) ?? [];
  return new ClusterError(reason ?? 'refused', `${what} failed:\n${stderr.trim()}`);
}

function itemsOf(list: string): Resource[] {
  return listAt(JSON.parse(list || 'null') as Json, 'items')
    .filter(isObject)
    .map(liveResource);
}

function getArguments(types: readonly ApiType[], scope: Scope): string[] {
  const where = scope === ALL_NAMESPACES ? '--all-namespaces' : `--namespace=${scope}`;
  return ['get', types.map(({ name }) => name).join(','), where, '--output=json'];
}

export class Kubectl implements Cluster {
  private constructor(
    private readonly connection: Connection,
    readonly namespace: string,
  ) {}

  /** Settles the context once, so that switching it in another terminal cannot split a run between two clusters. */
  static async connect(connection: Connection): Promise<Kubectl> {
    const { kubeconfig, context, namespace } = connection;
    const view = await new Kubectl(connection, '').attempt(['config', 'view', '--minify', '--output=json']);
    const inPod = process.env.KUBERNETES_SERVICE_HOST && kubeconfig === undefined && context === undefined;
    if (!view.succeeded && !inPod) throw new UsageError(`kubectl has no cluster to use:\n${view.stderr.trim()}`);
    const config = view.succeeded ? (JSON.parse(view.stdout) as Json) : null;
    const ofContext = stringAt(config, 'contexts', 0, 'context', 'namespace');
    return new Kubectl(
      { ...connection, context: stringAt(config, 'current-context') },
      namespace ?? ofContext ?? 'default',
    );
  }

  get context(): string {
    return this.connection.context ?? '(in-cluster)';
  }

  async types(): Promise<ApiType[]> {
    const result = await this.attempt(['api-resources', '--namespaced', '--verbs=list', '--no-headers']);
    const { succeeded, stdout, stderr } = result;
    // An unrelated aggregated API that is down fails this command too, after it has printed the rest.
    if (!succeeded && (stdout === '' || stderr.includes(CORE_GROUP)))
      throw new ClusterError('unreachable', `cannot reach the cluster:\n${stderr.trim()}`);
    return stdout.split('\n').flatMap((line) => {
      const [plural = '', ...rest] = line.trim().split(/\s+/);
      const [apiVersion = '', , kind] = rest.slice(-3);
      const group = groupOf(apiVersion);
      return kind === undefined
        ? []
        : [{ name: group ? `${plural}.${group}` : plural, plural, apiVersion, group, kind }];
    });
  }

  async list(types: readonly ApiType[], scope: Scope, options: ListOptions = {}): Promise<Resource[]> {
    if (types.length === 0) return [];
    const more = [...flag('selector', options.selector), ...(options.managedFields ? ['--show-managed-fields'] : [])];
    return itemsOf(await this.run([...getArguments(types, scope), ...more], 'kubectl get'));
  }

  async listPermitted(types: readonly ApiType[]): Promise<Listing> {
    const result = await this.attempt(getArguments(types, ALL_NAMESPACES));
    const error = result.succeeded ? undefined : failure('kubectl get', result);
    if (error && error.reason !== 'forbidden') throw error;
    // kubectl prints the types that it could list, even when others were forbidden.
    return { objects: itemsOf(result.stdout), everywhere: result.succeeded };
  }

  async hasNamespace(name: string): Promise<boolean | undefined> {
    const result = await this.attempt(['get', '--output=name', '--ignore-not-found', '--', 'namespace', name]);
    const error = result.succeeded ? undefined : failure('kubectl get', result);
    if (error && error.reason !== 'forbidden') throw error;
    return error ? undefined : result.stdout.trim() !== '';
  }

  async create(object: JsonObject, what: string): Promise<void> {
    await this.run(['create', '--validate=false', '--field-manager=talos-hash', '--filename=-'], what, object);
  }

  async patch(objects: readonly Resource[], patch: JsonObject, what: string): Promise<void> {
    if (objects.length === 0) return;
    const items = objects.map(({ kind, namespace, name, value: { apiVersion } }) => ({
      apiVersion,
      kind,
      metadata: { namespace, name },
    }));
    // Never an apply: that takes over the fields of a client-side "kubectl apply", and so erases the spec.
    const how = ['--type=merge', `--patch=${JSON.stringify(patch)}`, '--field-manager=talos-hash'];
    await this.run(['patch', ...how, '--filename=-'], what, { apiVersion: 'v1', kind: 'List', items });
  }

  /** `kubectl delete` has no flag for preconditions, hence the raw request. */
  async remove({ apiVersion, plural }: ApiType, object: Resource): Promise<void> {
    const [uid, resourceVersion] = ['uid', 'resourceVersion'].map((key) => stringAt(object.value, 'metadata', key));
    const { namespace, name } = object;
    if (!uid || !namespace || !name) throw new UsageError(`cannot identify ${describe(object)} to delete it`);
    const path = `/apis/${apiVersion}/namespaces/${namespace}/${plural}/${encodeURIComponent(name)}`;
    const options = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: { uid, resourceVersion } };
    await this.run(['delete', `--raw=${path}`, '--filename=-'], `deleting ${describe(object)}`, options);
  }

  /** With --request-timeout, kubectl would ignore a pod's own credentials, so the process is timed instead. */
  private async attempt(args: readonly string[], body?: object): Promise<Finished> {
    const { kubeconfig, context, timeoutSeconds } = this.connection;
    const where = [...flag('kubeconfig', kubeconfig), ...flag('context', context)];
    try {
      return await tryProgram('kubectl', [...where, ...args], { input: body && JSON.stringify(body), timeoutSeconds });
    } catch (error) {
      throw error instanceof ProgramTimeout ? new ClusterError('unreachable', error.message) : error;
    }
  }

  private async run(args: readonly string[], what: string, body?: object): Promise<string> {
    const result = await this.attempt(args, body);
    if (!result.succeeded) throw failure(what, result);
    return result.stdout;
  }
}
