import type { Code } from '../../lib/findings/catalogue.js';
import type { JsonObject } from '../../lib/json.js';
import type { Minor } from '../config.js';
import type { BadValue } from './bad-values.js';
import type { TalosNode } from './node.js';

export interface Fault {
  /** Ends the sentence "… yields a config that …". It names fields, and never a value. */
  says: string;
  /** Where the rule's own fix is too general. */
  fix?: string;
  /** A strategic patch that mends it, when it comes last. */
  patch?: JsonObject;
  /** It may do no harm, so it is only a warning. */
  isDoubtful?: boolean;
  /** For a fault beside the patches: that field of the holder. `says` then follows the holder's name. */
  field?: string;
}

/** One way in which a machine config can be wrong. Each file in rules/ holds one, and rules/all.ts gives it its id. */
export interface Rule {
  code: Code;
  meaning: string;
  fix: string;
  /** What it rests on: a repository, and a file or an issue in it. */
  source: string;
  /** The first Talos that it holds for. The version that ends a rule lists it in `endedRules`. */
  since?: Minor;
  only?: 'worker' | 'controlplane';
  /** Text is short for `{ says }`, and false is no fault, so that each line can read `condition && 'says'`. */
  find(node: TalosNode): (Fault | string | false | undefined)[];
}

export const TALOS_TYPES = 'siderolabs/talos, pkg/machinery/config/types';
export const TALOS_VALIDATION = `${TALOS_TYPES}/v1alpha1/v1alpha1_validation.go`;
export const TALOS_MACHINED = 'siderolabs/talos, internal/app/machined/pkg';
export const KUBELET_VALIDATION = 'kubernetes/kubernetes, pkg/kubelet/apis/config/validation/validation.go';

export const UNFILLED_VARIABLE_FIX =
  "nothing expands a ${VARIABLE} there, unless a Job's shell writes the template: give the value in the chart.";

function faultOf({ field, isKey, wanted, hasVariable }: BadValue): Fault {
  if (wanted === undefined) return { says: `lacks ${field}` };
  return {
    says: `has a wrong ${isKey ? 'key' : 'value'} at ${field}: it must be ${wanted}`,
    ...(hasVariable && { fix: UNFILLED_VARIABLE_FIX }),
  };
}

/** The `find` of a rule whose cases are in the shape tables. */
export function badValues(rule: BadValue['rule']): Rule['find'] {
  return (node) =>
    node
      .badValues()
      .filter((value) => value.rule === rule)
      .map(faultOf);
}

export function deletionOf(kind: string, name?: string): JsonObject {
  return { apiVersion: 'v1alpha1', kind, ...(name !== undefined && { name }), $patch: 'delete' };
}
