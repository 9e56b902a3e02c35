import { join } from 'node:path';
import { UsageError } from '../../lib/errors.js';
import { isObject, listAt, setIn, stringAt, type Json, type JsonObject } from '../../lib/json.js';
import { objectsIn } from '../../lib/kube/envelope.js';
import { CORE_GROUP } from '../../lib/kube/groups.js';
import { withUrlsCut } from '../../lib/secrets/messages.js';
import { describe, groupOf } from '../../lib/kube/identity.js';
import { liveResource, type Resource } from '../../lib/kube/resource.js';
import {
  ALL_NAMESPACES,
  ClusterError,
  type ApiType,
  type Cluster,
  type ClusterFailure,
  type Listing,
  type ListOptions,
  type ProbeMethod,
  type Refusal,
  type Scope,
} from './cluster.js';
import { commandLineFor, type CommandLine } from './command-line.js';
import { runKubectl, type Connection } from './connection.js';
import { refusalsIn } from './refusals.js';
import { flag, ProgramTimeout, type ProgramResult } from '../program.js';
import { withScratch } from '../scratch.js';

/** kubectl's warnings and log lines, which say nothing about why a request failed. */
const LOG_LINE = /^(Warning: |[IWE]\d{4} |$)/;

/** kubectl gives the server's reason only as prose. This is the one place that reads it. */
const REASONS: readonly [ClusterFailure, RegExp][] = [
  ['forbidden', /^Error from server \(Forbidden\)/],
  // A NotFound that quotes no name means that the server lacks the whole type.
  ['not-found', /^Error from server \(NotFound\).*" not found/],
  ['conflict', /^Error from server \((Conflict|AlreadyExists)\)/],
  [
    'unreachable',
    /^(Unable to connect|The connection to the server|Error from server \((ServiceUnavailable|Timeout)\))|dial tcp|unexpected EOF/,
  ],
];

function failure(what: string, { stderr }: ProgramResult): ClusterError {
  const lines = stderr.split(/\r?\n/).filter((line) => !LOG_LINE.test(line));
  const [reason] = REASONS.find(([, text]) => lines.length > 0 && lines.every((line) => text.test(line))) ?? [];
  return new ClusterError(reason ?? 'refused', `${what} failed:\n${stderr.trim()}`);
}

const listOf = (items: readonly JsonObject[]): object => ({ apiVersion: 'v1', kind: 'List', items });

/** Enough for kubectl to find an object. */
function referenceTo({ kind, namespace = '', name = '', value: { apiVersion = null } }: Resource): JsonObject {
  return { apiVersion, kind, metadata: { namespace, name } };
}

const withNamespace = ({ value, namespace = '' }: Resource): JsonObject =>
  setIn(value, ['metadata', 'namespace'], namespace);

function refusalsOf(result: ProgramResult, objects: readonly Resource[]): Refusal[] {
  if (result.succeeded) return [];
  const error = failure('asking the server', result);
  if (error.reason === 'unreachable') throw error;
  return refusalsIn(result, objects);
}

function itemsOf(list: string): Resource[] {
  return listAt(JSON.parse(list || 'null') as Json, 'items')
    .filter(isObject)
    .map(liveResource);
}

/** Such as `machines.v1beta1.cluster.x-k8s.io`. Without a version, kubectl first tries `cluster` as one. */
function typeArgument({ name, plural, group, apiVersion }: ApiType): string {
  return apiVersion.includes('/') ? `${plural}.${apiVersion.slice(group.length + 1)}.${group}` : name;
}

function getArguments(types: readonly ApiType[], scope: Scope): string[] {
  const where = scope === ALL_NAMESPACES ? '--all-namespaces' : `--namespace=${scope}`;
  return ['get', types.map(typeArgument).join(','), where, '--output=json'];
}

export class Kubectl implements Cluster {
  private readonly documents = new Map<string, string>();

  private constructor(
    readonly connection: Connection,
    readonly namespace: string,
  ) {}

  /**
   * Reads the current context once, so that switching it in another terminal cannot split a run between two clusters.
   * `chooseNamespace` gets the context's namespace.
   */
  static async connect(connection: Connection, chooseNamespace: (ofContext: string) => string): Promise<Kubectl> {
    const { kubeconfig, context, overrides } = connection;
    const view = await runKubectl({ ...connection, overrides: {} }, ['config', 'view', '--minify', '--output=json']);
    const inPod = process.env.KUBERNETES_SERVICE_HOST && kubeconfig === undefined;
    const needsNoConfig = context === undefined && (inPod || overrides['kube-apiserver']);
    if (!view.succeeded && !needsNoConfig)
      throw new UsageError(`kubectl has no cluster to use:\n${view.stderr.trim()}`);
    const config = view.succeeded ? (JSON.parse(view.stdout) as Json) : null;
    return new Kubectl(
      { ...connection, context: stringAt(config, 'current-context') },
      chooseNamespace(stringAt(config, 'contexts', 0, 'context', 'namespace') ?? 'default'),
    );
  }

  get context(): string {
    return this.connection.context ?? withUrlsCut(this.connection.overrides['kube-apiserver'] ?? '(in-cluster)');
  }

  get commandLine(): CommandLine {
    return commandLineFor(this.connection);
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

  /** Asks once, although `upgrade` plans several times. */
  async openApi(apiVersion: string): Promise<Json> {
    const path = `/openapi/v3/apis/${apiVersion}`;
    const text = this.documents.get(path) ?? (await this.run(['get', `--raw=${path}`], 'kubectl get'));
    this.documents.set(path, text);
    return JSON.parse(text || 'null') as Json;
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

  async get(objects: readonly Resource[]): Promise<{ objects: Resource[]; isComplete: boolean }> {
    if (objects.length === 0) return { objects: [], isComplete: true };
    const args = ['get', '--ignore-not-found', '--show-managed-fields', '--output=json', '--filename=-'];
    const result = await this.attempt(args, listOf(objects.map(referenceTo)));
    const error = result.succeeded ? undefined : failure('kubectl get', result);
    if (error?.reason === 'unreachable') throw error;
    // kubectl prints what it could read, even after an error, and one object alone without a List around it.
    const found = objectsIn(JSON.parse(result.stdout || 'null') as Json);
    return { objects: found.map(({ value }) => liveResource(value)), isComplete: result.succeeded };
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
    // Never an apply: that takes over the fields of a client-side "kubectl apply", and so erases the spec.
    const how = ['--type=merge', `--patch=${JSON.stringify(patch)}`, '--field-manager=talos-hash'];
    await this.run(['patch', ...how, '--filename=-'], what, listOf(objects.map(referenceTo)));
  }

  patchForHelm(object: Resource, patch: JsonObject): Promise<void> {
    return withScratch({ patch: JSON.stringify(patch) }, async (folder) => {
      const how = ['--type=merge', `--patch-file=${join(folder, 'patch')}`, '--field-manager=helm'];
      await this.run(['patch', ...how, '--filename=-'], `patching ${describe(object)}`, referenceTo(object));
    });
  }

  async replace(object: Resource): Promise<void> {
    await this.run(['replace', '--validate=false', '--filename=-'], `writing ${describe(object)}`, object.value);
  }

  async tryApply(objects: readonly Resource[], method: ProbeMethod): Promise<Refusal[]> {
    if (objects.length === 0) return [];
    const how = {
      client: [],
      replace: [],
      server: ['--server-side'],
      'server-forced': ['--server-side', '--force-conflicts'],
    }[method];
    const args = [
      'apply',
      '--dry-run=server',
      '--validate=false',
      '--openapi-patch=false',
      '--field-manager=helm',
      ...how,
    ];
    const result = await this.attempt([...args, '--output=name', '--filename=-'], listOf(objects.map(withNamespace)));
    const refusals: Refusal[] = [];
    // kubectl's client-side apply copies each object into an annotation, and those hold only 256 KiB. Helm's does not.
    for (const refusal of refusalsOf(result, objects)) {
      const isTooLong = /metadata\.annotations: Too long/.test(refusal.reason);
      refusals.push(...(isTooLong ? await this.tryPatchOrCreate(refusal.object) : [refusal]));
    }
    return refusals;
  }

  async removeAll(objects: readonly Resource[], what: string): Promise<void> {
    if (objects.length === 0) return;
    await this.run(
      ['delete', '--ignore-not-found', '--wait=false', '--filename=-'],
      what,
      listOf(objects.map(referenceTo)),
    );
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

  private tryPatchOrCreate(object: Resource): Promise<Refusal[]> {
    const dryRun = ['--dry-run=server', '--field-manager=helm', '--output=name', '--filename=-'];
    return withScratch({ patch: JSON.stringify(object.value) }, async (folder) => {
      const patch = ['patch', '--type=merge', `--patch-file=${join(folder, 'patch')}`, ...dryRun];
      const patched = await this.attempt(patch, referenceTo(object));
      const isNew = !patched.succeeded && failure('asking the server', patched).reason === 'not-found';
      const create = ['create', '--validate=false', ...dryRun];
      return refusalsOf(isNew ? await this.attempt(create, withNamespace(object)) : patched, [object]);
    });
  }

  private async attempt(args: readonly string[], body?: object): Promise<ProgramResult> {
    try {
      return await runKubectl(this.connection, args, body && JSON.stringify(body));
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
