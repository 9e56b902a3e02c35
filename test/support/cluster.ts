import { randomUUID } from 'node:crypto';
import { chmodSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { splitDocuments } from '../../src/lib/yaml/split.js';
import { crdsFor } from './crds.js';
import { describeWith, isolatedEnv, PROGRAMS, run, scratch, succeed } from './programs.js';
import { GROUP, objectsOf, template } from './streams.js';

const RBAC = 'rbac.authorization.k8s.io';

/** The words of the real webhook's refusal. */
export const IMMUTABLE = 'TalosConfigTemplate.Spec is immutable';

// What Sidero's webhook refuses. It compares Go structs, in which an empty text is an absent one, but an empty list is not.
const IMMUTABILITY_POLICY = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: immutable}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [${GROUP}], apiVersions: ['*'], operations: [UPDATE], resources: [talosconfigtemplates]}
      - {apiGroups: [${GROUP}], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [talosconfigs]}
  variables:
    - name: specs
      expression: >-
        [object, oldObject].filter(each, each != null)
          .map(each, (each.kind == 'TalosConfig' ? each.?spec : each.?spec.?template.?spec).orValue({}))
    - name: empty
      expression: "[dyn(''), dyn({}), dyn({'source': ''})]"
  validations:
    - expression: >-
        variables.specs.all(one, variables.specs.all(other,
          one.all(key, one[key] in variables.empty || (key in other && one[key] == other[key]))))
      messageExpression: object.kind + '.Spec is immutable'
    - expression: >-
        object.kind != 'TalosConfig' ||
          variables.specs[0].?hostname.?source.orValue('') in ['', 'MachineName', 'InfrastructureName']
      message: valid values are MachineName and InfrastructureName
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: immutable}
spec: {policyName: immutable, validationActions: [Deny]}
`;

/**
 * `describe` with an API server to itself. `body` gets the cluster, which is ready once hooks and tests run.
 * `layout` is Cluster API's version, v1beta1 or v1beta2; `programs` are further ones that the tests need.
 */
export function describeCluster(title, { layout, programs = [] }, body) {
  describeWith(['etcd', 'apiServer', 'kubectl', ...programs], title, () => body(useCluster({ layout })));
}

/**
 * A cluster for the enclosing `describe`; call it inside `describeCluster` for a second one. Nobody else uses its
 * server meanwhile, so a test may install a cluster-wide policy, or take the server away with `await cluster.stop()`.
 * Either costs the next `describe` a boot.
 */
export function useCluster({ layout = 'v1beta1' } = {}) {
  const cluster = {};
  let server;
  beforeAll(async () => {
    server = await globalThis.apiServers.borrow(layout, (fresh) => prepare(fresh, layout));
    Object.assign(cluster, clusterAt(server.access), { stop: server.stop });
  });
  afterAll(() => server?.giveBack());
  return cluster;
}

async function prepare({ access }, layout) {
  const cluster = clusterAt(access);
  cluster.installCrds(crdsFor(layout));
  await enforceImmutability(cluster);
}

/** Repeats a run until `done` accepts its result. */
async function until(what, attempt, done) {
  const deadline = Date.now() + 60_000;
  for (let result = attempt(); !done(result); result = attempt()) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}\n${result.stderr}`);
    await sleep(100);
  }
}

/** What `apply` sends for YAML text or a list of objects. The server reads the text itself, as YAML. */
function documentsIn(manifest) {
  const texts =
    typeof manifest === 'string'
      ? splitDocuments(manifest).map(({ text }) => text)
      : manifest.map((object) => JSON.stringify(object).replaceAll('\u2028', '\\u2028'));
  return texts.flatMap((text) =>
    objectsOf(text).map(({ apiVersion, kind, metadata }) => ({ apiVersion, kind, metadata, text })),
  );
}

/** One user's view of one namespace, with a kubeconfig and Helm folders of its own in `env`. */
function clientOf({ url, authority, token, cache }, namespace = 'default') {
  const env = { ...isolatedEnv(), KUBECACHEDIR: cache };
  const cluster = { server: url, 'certificate-authority': authority };
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
    'current-context': 'test',
  };
  writeFileSync(env.KUBECONFIG, JSON.stringify(kubeconfig));
  // Helm warns of a kubeconfig that others can read.
  chmodSync(env.KUBECONFIG, 0o600);
  const kubectl = (...args) => run(PROGRAMS.kubectl, args, { env });
  const request = (name, ...args) => globalThis.apiServers.request(url + token, env.KUBECONFIG, name, args);
  return {
    env,
    kubectl,
    get: (...args) => JSON.parse(succeed(kubectl('get', ...args, '--output=json'))),
    list: (plurals) => JSON.parse(succeed(request('list', namespace, plurals.split(',')))),
    call: (method, path, body) => JSON.parse(succeed(request('call', method, path, body))),
    /** A server-side apply of YAML text or a list of objects. With `flags`, it goes through kubectl. */
    apply(manifest, ...flags) {
      if (flags.length === 0) return request('apply', namespace, documentsIn(manifest));
      const input =
        typeof manifest === 'string' ? manifest : JSON.stringify({ apiVersion: 'v1', kind: 'List', items: manifest });
      return run(PROGRAMS.kubectl, ['apply', '--server-side', '--filename=-', ...flags], { env, input });
    },
  };
}

function clusterAt(server) {
  // Most of a first call of helm or kubectl goes into filling this.
  const access = { ...server, cache: scratch() };
  const admin = clientOf(access);
  let namespaces = 0;
  return {
    ...admin,
    installCrds(manifest) {
      succeed(admin.apply(manifest));
      const names = documentsIn(manifest).map(({ metadata }) => `crd/${metadata.name}`);
      succeed(admin.kubectl('wait', '--for=condition=Established', ...names));
    },
    /** The administrator's client for a new namespace. */
    namespace(name = `test-${++namespaces}`) {
      admin.call('POST', '/api/v1/namespaces', { metadata: { name } });
      const client = clientOf(access, name);
      /** A client that holds nothing but this ServiceAccount's own token. */
      const as = async (account) => {
        await awaitAuthorizer(client, name);
        const { status } = admin.call('POST', `/api/v1/namespaces/${name}/serviceaccounts/${account}/token`, {});
        return clientOf({ ...access, token: status.token }, name);
      };
      return { ...client, name, as };
    },
  };
}

/** The authorizer reads a cache that is filled in order: once it knows a new grant, it knows all earlier ones. */
async function awaitAuthorizer({ apply, call }, namespace) {
  const name = `marker-${randomUUID()}`;
  const common = { apiVersion: `${RBAC}/v1`, metadata: { name } };
  const subjects = [{ apiGroup: RBAC, kind: 'User', name }];
  succeed(
    apply([
      { ...common, kind: 'Role', rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }] },
      { ...common, kind: 'RoleBinding', roleRef: { apiGroup: RBAC, kind: 'Role', name }, subjects },
    ]),
  );
  const spec = { user: name, resourceAttributes: { namespace, resource: 'pods', verb: 'list' } };
  await until(
    'the authorizer',
    () => call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec }),
    ({ status }) => status.allowed,
  );
}

/** The probe is deleted again, so that tests which list every namespace see only their own templates. */
async function enforceImmutability({ apply, kubectl }) {
  succeed(apply(IMMUTABILITY_POLICY));
  succeed(apply(template({ name: 'probe', version: 'v1.11' })));
  await until(
    'the admission policy',
    () => apply(template({ name: 'probe', version: 'v1.12' }), '--dry-run=server'),
    ({ stderr }) => stderr.includes(IMMUTABLE),
  );
  succeed(kubectl('delete', 'talosconfigtemplate', 'probe'));
}
