import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { flag, tryProgram, type ProgramResult } from '../program.js';
import { withPlainScratch } from '../scratch.js';

/** Helm's flags for another server or identity. Helm passes each to a plugin as the variable given here. */
export const HELM_OVERRIDES = {
  'kube-apiserver': 'HELM_KUBEAPISERVER',
  'kube-ca-file': 'HELM_KUBECAFILE',
  'kube-tls-server-name': 'HELM_KUBETLS_SERVER_NAME',
  'kube-insecure-skip-tls-verify': 'HELM_KUBEINSECURE_SKIP_TLS_VERIFY',
  'kube-token': 'HELM_KUBETOKEN',
  'kube-as-user': 'HELM_KUBEASUSER',
  'kube-as-group': 'HELM_KUBEASGROUPS',
} as const;

/** Which cluster kubectl talks to, and as whom: `--kubeconfig`, `--kube-context`, `--kube-token` and so on. */
export interface Connection {
  kubeconfig: string | undefined;
  context: string | undefined;
  overrides: Partial<Record<keyof typeof HELM_OVERRIDES, string>>;
  /** For each call of kubectl. */
  timeoutSeconds: number;
}

export function overrideFlags({ overrides }: Connection): string[] {
  return [
    ...flag('server', overrides['kube-apiserver']),
    ...flag('certificate-authority', overrides['kube-ca-file']),
    ...flag('tls-server-name', overrides['kube-tls-server-name']),
    ...(overrides['kube-insecure-skip-tls-verify'] === 'true' ? ['--insecure-skip-tls-verify'] : []),
    ...flag('as', overrides['kube-as-user']),
    ...(overrides['kube-as-group'] ?? '').split(',').flatMap((group) => flag('as-group', group)),
  ];
}

/** With --request-timeout, kubectl would ignore a pod's own credentials, so the process is timed instead. */
export function runKubectl(connection: Connection, args: readonly string[], input?: string): Promise<ProgramResult> {
  const { kubeconfig, context, overrides, timeoutSeconds } = connection;
  const all = [...flag('context', context), ...overrideFlags(connection), ...args];
  const token = overrides['kube-token'];
  if (!token) return tryProgram('kubectl', [...flag('kubeconfig', kubeconfig), ...all], { input, timeoutSeconds });

  // On a command line the token would show in every process list, so it goes into a kubeconfig of its own.
  const user = { apiVersion: 'v1', kind: 'Config', users: [{ name: 'talos-hash-token', user: { token } }] };
  const userKubeconfig = kubeconfig ?? (process.env.KUBECONFIG || join(homedir(), '.kube/config'));
  return withPlainScratch({ user: JSON.stringify(user) }, (folder) => {
    const env = { KUBECONFIG: [userKubeconfig, join(folder, 'user')].join(delimiter) };
    return tryProgram('kubectl', ['--user=talos-hash-token', ...all], { input, timeoutSeconds, env });
  });
}
