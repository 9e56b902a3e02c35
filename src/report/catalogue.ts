import { CATALOGUE, CODES, type Code } from '../findings/catalogue.js';
import { RULE_IDS, type RuleId } from '../findings/rules.js';
import { RULES } from '../talos/rules/all.js';
import { paragraphs, table } from './text.js';

const standing = (code: Code): string =>
  CATALOGUE[code].severity + (CATALOGUE[code].binding ? ', cannot be ignored' : '');

export function explainCode(code: Code): string {
  const { meaning, remedy } = CATALOGUE[code];
  const rules = RULE_IDS.filter((id) => RULES[id].code === code).map((id) => [id, RULES[id].meaning]);
  const list =
    rules.length > 1 ? `Its rules, each of which can be explained or ignored alone:\n${table(rules, '  ')}` : '';
  return paragraphs(`${code} (${standing(code)})\n\n${meaning}\n\nFix: ${remedy}\n`, list);
}

export function explainRule(id: RuleId): string {
  const { code, meaning, fix, source, since, until, only } = RULES[id];
  const machines = only === undefined ? 'every machine' : only === 'worker' ? 'workers' : 'control planes';
  const versions = (since ? `, from Talos 1.${since}` : '') + (until ? `, up to Talos 1.${until}` : '');
  return `${id} (a rule of ${code})\n\n${meaning}\n\nFix: ${fix}\n\nHolds for ${machines}${versions}.\nSource: ${source}\n`;
}

export function listCodes(): string {
  const firstSentence = (text: string): string => text.replace(/(?<=[.:]) .*/, '').replace(/:$/, '.');
  return table(CODES.map((code) => [code, CATALOGUE[code].severity, firstSentence(CATALOGUE[code].meaning)]));
}

/** docs/findings.md */
export function cataloguePage(codes: readonly Code[] = CODES): string {
  return paragraphs(
    '# Findings\n',
    '<!-- Printed from src/findings/catalogue.ts by "npm run docs". -->\n',
    'An error fails the run, and a warning does so with `--strict`. `--ignore CODE` drops a code everywhere, and the\n' +
      'annotation `talos-hash/ignore: CODE,CODE` drops it for one object. `talos-hash explain CODE` prints an entry.\n',
    ...codes.map(
      (code) => `## ${code}\n\n*${standing(code)}.* ${CATALOGUE[code].meaning}\n\n**Fix.** ${CATALOGUE[code].remedy}\n`,
    ),
  );
}
