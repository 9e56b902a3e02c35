import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GROUP, ofKind, role, template } from './streams.js';

export const JOB_POOL = readFileSync(join(__dirname, '../fixtures/job-pool.yaml'), 'utf8');

export const apply = (body = template(), opener = '<<EOF') => `cat ${opener} | kubectl apply -f -\n${body}EOF\n`;

export function job(script, { name = 'j', env = {}, container = {}, pod = {}, metadata = {} } = {}) {
  const entries = Object.entries(env).map(([key, value]) =>
    typeof value === 'string' ? { name: key, value } : { name: key, valueFrom: value },
  );
  const containers = [{ name: 'c', image: 'kubectl', env: entries, command: ['sh', '-ec', script], ...container }];
  const spec = { template: { spec: { serviceAccountName: 'sa', containers, ...pod } } };
  return `${JSON.stringify({ apiVersion: 'batch/v1', kind: 'Job', metadata: { name, ...metadata }, spec })}\n`;
}

export const secret = (key = 'token') => ({ secretKeyRef: { name: 's', key } });
export const configMap = (data, name = 'cm') =>
  `${JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data })}\n`;

/** Options for `job` that mount the ConfigMap at /scripts. */
export const mounting = (command = ['sh', '/scripts/run.sh']) => ({
  container: { command, volumeMounts: [{ name: 'v', mountPath: '/scripts' }] },
  pod: { volumes: [{ name: 'v', configMap: { name: 'cm' } }] },
});

export function binding({
  kind = 'RoleBinding',
  roleRef = { kind: 'Role', name: 'r' },
  subject = { kind: 'ServiceAccount', name: 'sa' },
  namespace,
} = {}) {
  return `${JSON.stringify({ apiVersion: 'rbac.authorization.k8s.io/v1', kind, metadata: { name: 'b', namespace }, roleRef, subjects: [subject] })}\n`;
}

export const grant = (verbs, resourceNames) => ({
  apiGroups: [GROUP],
  resources: ['talosconfigtemplates'],
  verbs,
  resourceNames,
});
export const RIGHTS = `${role([grant(['*'])])}---\n${binding()}`;

export const scriptOf = (objects) => ofKind(objects, 'Job')[0].spec.template.spec.containers[0].command[2];

/** Naming stops at the second write of X that reaches a use. Advice has to rule out each later one, for every use. */
export function intricateScript(writes) {
  const uses = apply(template({ spec: `note: ${'$X'.repeat(400)}\n` }));
  return `X=$(kubectl get a)\nX=$(kubectl get b)\n${uses}kubectl delete talosconfigtemplate w\n${'X=later\n'.repeat(writes)}`;
}
