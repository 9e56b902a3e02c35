import { RULES } from './rules/all.js';
import type { Rule } from './validation/rule.js';

export const RULE_IDS: readonly string[] = RULES.map(({ id }) => id);

export function findRule(id: string): Rule | undefined {
  return RULES.find((rule) => rule.id === id);
}
