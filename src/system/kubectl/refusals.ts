import type { Resource } from '../../lib/kube/resource.js';
import type { Refusal } from './cluster.js';
import type { ProgramResult } from '../program.js';

/** The upgrade itself may create the namespace or the type that is missing now. */
const NOT_THERE_YET = /^Error from server \(NotFound\)|resource mapping not found|no matches for kind/;

const CAUSES = [
  ['conflict', /Apply failed with \d+ conflict/],
  ['immutable', /immutable/i],
  ['denied', /denied|forbidden/i],
] as const;

/** The server's reason on one line, without the patch and the advice that kubectl prints around it. */
function reasonIn(error: string): string {
  const lines = error.split('\n');
  const start = lines.findLastIndex((line) => line.startsWith('for: '));
  const [first = '', ...rest] = lines.slice(Math.max(0, start));
  return [first, ...rest.filter((line) => /^(\* |- \.|conflicts with )/.test(line))]
    .join(' ')
    .replace(/^(for: |Error from server.*?: |error: )|(error when \w+ )?"STDIN": /g, '');
}

/** Reads a failed `kubectl apply --output=name`. kubectl goes on after an error, and prints each object that passed. */
export function refusalsIn({ stdout, stderr }: ProgramResult, objects: readonly Resource[]): Refusal[] {
  const accepted = new Set(stdout.split('\n'));
  const refused = objects.filter(
    ({ kind, group, name }) => !accepted.has(`${kind.toLowerCase()}${group && `.${group}`}/${name}`),
  );
  const errors = stderr
    .split(/^(?=Error from server|The \S+ (?:".*" )?is invalid|error: |Apply failed|resource mapping|Warning: )/m)
    .filter((each) => !each.startsWith('Warning: '));
  return refused.flatMap((object, index) => {
    // One error for each refused object, in order, unless kubectl has merged equal ones.
    const error =
      (errors.length === refused.length ? errors[index] : errors.find((each) => each.includes(`"${object.name}"`))) ??
      errors[0] ??
      '';
    const reason = reasonIn(error.trim());
    const [cause = 'invalid'] = CAUSES.find(([, words]) => words.test(reason)) ?? [];
    const managers = [...error.matchAll(/conflicts? with "([^"]+)"/g)].map(([, manager = '']) => manager);
    return NOT_THERE_YET.test(error) ? [] : [{ object, cause, reason, managers }];
  });
}
