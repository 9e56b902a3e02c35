// Every command that we suggest for a cluster is written here. Pasted into any shell, in any folder, it must reach the
// same cluster and namespace as we have, whatever that shell's KUBECONFIG and current context are.
import { delimiter, resolve } from 'node:path';
import { shellWord } from '../../lib/text.js';
import { ownCommand } from '../helm/plugin.js';
import { flag } from '../program.js';
import { HELM_OVERRIDES, overrideFlags, type Connection } from './connection.js';

/**
 * `commandLine('helm', ['rollback', 'prod', '1'], 'tenant-a')` gives
 * `helm rollback prod 1 -n tenant-a --kube-context staging --kubeconfig /home/ann/staging.yaml`.
 * Put it at the end of a line, with no full stop after it.
 */
export type CommandLine = (
  program: 'helm' | 'kubectl' | 'talos-hash',
  args: readonly string[],
  namespace: string,
) => string;

type Variable = readonly [name: string, value: string | undefined];

const pair = (name: string, value: string | undefined): string[] => (value ? [`--${name}`, value] : []);

/** The overrides that may be printed, which a token may not. Helm gives a plugin `false` for a switch that is off. */
function printable({ overrides }: Connection): Connection['overrides'] {
  const { 'kube-ca-file': authority, 'kube-insecure-skip-tls-verify': skips } = overrides;
  return {
    ...overrides,
    'kube-token': undefined,
    'kube-ca-file': authority && resolve(authority),
    'kube-insecure-skip-tls-verify': skips === 'true' ? skips : undefined,
  };
}

export function commandLineFor(connection: Connection): CommandLine {
  return (program, args, namespace) => {
    const { kubeconfig, context } = connection;
    const overrides = printable(connection);
    const given = kubeconfig ? [kubeconfig] : (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
    const files = given.map((file) => resolve(file));
    const names = Object.keys(HELM_OVERRIDES) as (keyof typeof HELM_OVERRIDES)[];

    // Only a variable can name several kubeconfigs, and most of our commands take Helm's overrides only as variables.
    const variables: Variable[] = [
      ['KUBECONFIG', files.length > 1 ? files.join(delimiter) : undefined],
      ['HELM_DRIVER', program === 'kubectl' ? undefined : process.env.HELM_DRIVER],
      ...(program === 'talos-hash' ? names.map((name) => [HELM_OVERRIDES[name], overrides[name]] as const) : []),
    ];
    const helmOverrides = names.flatMap((name) =>
      (name === 'kube-as-group' ? (overrides[name]?.split(',') ?? []) : [overrides[name]]).flatMap((value) =>
        flag(name, value),
      ),
    );
    const words = [
      ...args,
      ...['-n', namespace],
      ...pair(program === 'kubectl' ? 'context' : 'kube-context', context),
      ...pair('kubeconfig', files.length === 1 ? files[0] : undefined),
      ...{ helm: helmOverrides, kubectl: overrideFlags({ ...connection, overrides }), 'talos-hash': [] }[program],
    ];
    return [
      ...variables.flatMap(([name, value]) => (value ? [`${name}=${shellWord(value)}`] : [])),
      program === 'talos-hash' ? ownCommand() : program,
      ...words.map(shellWord),
    ].join(' ');
  };
}
