import { randomUUID } from 'node:crypto';
import { chmodSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { crdsFor } from './crds.js';
import { describeWith, isolatedEnv, PROGRAMS, run, succeed } from './programs.js';
import { GROUP, template } from './streams.js';

const RBAC = 'rbac.authorization.k8s.io';

/** The words of the real webhook's refusal. */
export const IMMUTABLE = 'TalosConfigTemplate.Spec is immutable';

const IMMUTABILITY_POLICY = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: immutable}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [${GROUP}], apiVersions: ['*'], operations: [UPDATE], resources: [talosconfigtemplates]}
  validations:
    - {expression: object.spec == oldObject.spec, message: ${IMMUTABLE}}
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
async function until(what, attempt, done = ({ status }) => status === 0) {
  const deadline = Date.now() + 60_000;
  for (let result = attempt(); !done(result); result = attempt()) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}\n${result.stderr}`);
    await sleep(100);
  }
}

/** One user's view of one namespace, with a kubeconfig and Helm folders of its own in `env`. */
function clientOf({ url, authority, token }, namespace = 'default') {
  const env = isolatedEnv();
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': authority } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
    'current-context': 'test',
  };
  writeFileSync(env.KUBECONFIG, JSON.stringify(kubeconfig));
  // Helm warns of a kubeconfig that others can read.
  chmodSync(env.KUBECONFIG, 0o600);
  const kubectl = (...args) => run(PROGRAMS.kubectl, args, { env });
  const get = (...args) => JSON.parse(succeed(kubectl('get', ...args, '--output=json')));
  return {
    env,
    kubectl,
    get,
    list: (kinds) => get(kinds).items,
    /** `manifest` is YAML text or a list of objects. */
    apply(manifest, ...args) {
      const input =
        typeof manifest === 'string' ? manifest : JSON.stringify({ apiVersion: 'v1', kind: 'List', items: manifest });
      return run(PROGRAMS.kubectl, ['apply', '--server-side', '--filename=-', ...args], { env, input });
    },
  };
}

function clusterAt(access) {
  const admin = clientOf(access);
  let namespaces = 0;
  return {
    ...admin,
    installCrds(manifest) {
      const names = succeed(admin.apply(manifest, '--output=name')).trim().split('\n');
      succeed(admin.kubectl('wait', '--for=condition=Established', ...names));
    },
    /** The administrator's client for a new namespace. */
    namespace(name = `test-${++namespaces}`) {
      succeed(admin.kubectl('create', 'namespace', name));
      const client = clientOf(access, name);
      /** A client that holds nothing but this ServiceAccount's own token. */
      const as = async (account) => {
        await awaitAuthorizer(client);
        return clientOf({ ...access, token: succeed(client.kubectl('create', 'token', account)).trim() }, name);
      };
      return { ...client, name, as };
    },
  };
}

/** The authorizer reads a cache that is filled in order: once it knows a new grant, it knows all earlier ones. */
async function awaitAuthorizer({ apply, kubectl }) {
  const name = `marker-${randomUUID()}`;
  const common = { apiVersion: `${RBAC}/v1`, metadata: { name } };
  const subjects = [{ apiGroup: RBAC, kind: 'User', name }];
  succeed(
    apply([
      { ...common, kind: 'Role', rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }] },
      { ...common, kind: 'RoleBinding', roleRef: { apiGroup: RBAC, kind: 'Role', name }, subjects },
    ]),
  );
  await until('the authorizer', () => kubectl('get', 'pods', `--as=${name}`));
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
