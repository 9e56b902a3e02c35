import { describeCluster } from '../support/cluster.js';
import { runJob } from '../support/pod.js';
import { succeed } from '../support/programs.js';
import { attempt, configRefs, GROUP, ofKind, rendered, role, stream, template } from '../support/streams.js';

const ACCOUNT = 'apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: writer}\n';
const BINDING = `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: writer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}
subjects: [{kind: ServiceAccount, name: writer}]
`;
const DEPLOYMENT = `apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: w}
spec:
  clusterName: demo
  selector: {matchLabels: {pool: w}}
  template:
    spec:
      clusterName: demo
      bootstrap:
        configRef: {apiGroup: ${GROUP}, kind: TalosConfigTemplate, name: w}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: MetalMachineTemplate, name: w}
`;
const job = (command) => `apiVersion: batch/v1
kind: Job
metadata: {name: writer}
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: writer
      containers:
        - name: apply
          image: registry.example.com/kubectl
          command: [sh, -ec, ${JSON.stringify(`${command} -f - <<YAML\n${template()}YAML\n`)}]
`;

// The name in a rule, its verbs, the verbs on any name; the verb that a server-side and a client-side apply then lack.
const TABLE = [
  ['w', 'patch', '', 'create', 'get'],
  ['w', 'get patch update delete', '', 'create', 'create'],
  ['w', 'create', '', 'patch', 'get'],
  ['w', 'patch create', '', undefined, 'get'],
  ['w', 'get patch create', '', undefined, 'create'],
  ['w', 'patch', 'create', undefined, 'get'],
  ['w', 'get patch', 'create', undefined, undefined],
  ['old', 'get patch update delete', 'create', 'patch', 'get'],
];
const CASES = TABLE.flatMap(([name, named, unnamed, serverSide, clientSide]) => [
  { command: 'kubectl apply --server-side', name, named, unnamed, lacks: serverSide },
  { command: 'kubectl apply', name, named, unnamed, lacks: clientSide },
]);

describeCluster('rbac-denied is given exactly when the API server forbids', { layout: 'v1beta2' }, (cluster) => {
  test.each(CASES)('$command with [$named] on $name and [$unnamed] on any', async (row) => {
    const { command, name, named, unnamed, lacks } = row;
    const rule = (verbs) => ({ apiGroups: [GROUP], resources: ['talosconfigtemplates'], verbs: verbs.split(' ') });
    const rules = [{ ...rule(named), resourceNames: [name] }, ...(unnamed ? [rule(unnamed)] : [])];
    const input = stream(ACCOUNT, role(rules), BINDING, job(command), DEPLOYMENT);
    // Or the rule for a template that is not rendered would be refused as rbac-mismatch.
    const options = { external: ['old'] };

    const namespace = cluster.namespace();
    const { text, objects } = rendered(input, { ...options, ignore: ['rbac-denied'] });
    succeed(namespace.apply(text));
    const { status, stderr } = await runJob(namespace, ofKind(objects, 'Job')[0]);
    const created = namespace.list('talosconfigtemplates').map(({ metadata }) => metadata.name);
    expect([status, /cannot (\w+) resource "talosconfigtemplates"/.exec(stderr)?.[1], created]).toEqual(
      lacks ? [1, lacks, []] : [0, undefined, configRefs(objects)],
    );

    const errors = attempt(input, options).findings.filter(({ severity }) => severity === 'error');
    expect(errors.map(({ code }) => code)).toEqual(status === 0 ? [] : ['rbac-denied']);
  });
});
