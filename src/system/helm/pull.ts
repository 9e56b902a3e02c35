import { asWords, takeHelmFlags, type HelmFlags } from './arguments.js';

const WITH_VALUE =
  'repo version username password ca-file cert-file key-file keyring registry-config repository-config repository-cache';
const SWITCHES = 'devel verify plain-http pass-credentials insecure-skip-tls-verify';

/** The flags of `helm template` that say how to fetch the chart. */
export const PULL_FLAGS: HelmFlags = new Map(
  [WITH_VALUE, SWITCHES].flatMap((names) =>
    names.split(' ').map((name) => [`--${name}`, { name, takesValue: names === WITH_VALUE }] as const),
  ),
);

/** Sorts arguments for `helm template` into those that `helm pull` needs, and the rest. */
export function splitHelmArguments(args: readonly string[]): { pull: string[]; template: string[] } {
  const { flags, rest } = takeHelmFlags(args, PULL_FLAGS);
  return { pull: asWords(flags), template: rest };
}
