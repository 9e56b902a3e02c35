import { CODES, isCode, type Code } from '../../lib/findings/catalogue.js';
import { findRule, RULE_IDS } from '../../talos/known-rules.js';
import { UsageError } from '../../lib/errors.js';
import { didYouMean } from '../../lib/text.js';
import { cataloguePage, explainCode, explainRule, listCodes } from './text.js';
import { paragraphs } from '../../lib/format.js';
import { EXIT, type Command } from '../cli/command.js';
import { print } from '../../system/terminal.js';
import { chosenFormat, formatFlag } from '../cli/output.js';

const FORMATS = ['text', 'markdown'] as const;

function explain(word: string): string {
  const rule = findRule(word);
  return rule ? explainRule(rule) : explainCode(knownCode(word));
}

/** A code, or the code of a rule's findings. */
function knownCode(word: string): Code {
  if (isCode(word)) return word;
  const rule = findRule(word);
  if (rule) return rule.code;
  const advice = didYouMean(word, [...CODES, ...RULE_IDS]).trim() || 'explain with no code lists them all';
  throw new UsageError(`unknown code "${word}"; ${advice}`);
}

export const command: Command = {
  usage: 'talos-hash explain [CODE|RULE]',
  flags: { format: formatFlag(FORMATS) },
  run(args) {
    const codes = args.operands.map(knownCode);
    if (chosenFormat(args, FORMATS) === 'markdown') print(cataloguePage(codes.length > 0 ? codes : CODES));
    else print(codes.length > 0 ? paragraphs(...args.operands.map(explain)) : listCodes());
    return EXIT.fine;
  },
};
