import { CATALOGUE, CODES, type Code } from '../../lib/findings/catalogue.js';
import { paragraphs, table } from '../../lib/format.js';
import { lastVersionOfRule } from '../../talos/known-versions.js';
import { RULES } from '../../talos/rules/all.js';
import type { Rule } from '../../talos/validation/rule.js';

const severityOf = (code: Code): string =>
  CATALOGUE[code].severity + (CATALOGUE[code].cannotBeIgnored ? ', cannot be ignored' : '');

export function explainCode(code: Code): string {
  const { meaning, remedy } = CATALOGUE[code];
  const rules = RULES.filter((rule) => rule.code === code).map((rule) => [rule.id, rule.meaning]);
  const list =
    rules.length > 1 ? `Its rules, each of which can be explained or ignored alone:\n${table(rules, '  ')}` : '';
  return paragraphs(`${code} (${severityOf(code)})\n\n${meaning}\n\nFix: ${remedy}\n`, list);
}

export function explainRule({ id, code, meaning, fix, source, since, only }: Rule): string {
  const until = lastVersionOfRule(id);
  const machines = only === undefined ? 'every machine' : only === 'worker' ? 'workers' : 'control planes';
  const versions = (since ? `, from Talos 1.${since}` : '') + (until ? `, up to Talos 1.${until}` : '');
  return `${id} (a rule of ${code})\n\n${meaning}\n\nFix: ${fix}\n\nHolds for ${machines}${versions}.\nSource: ${source}\n`;
}

/** A full stop or a colon ends the sentence, unless it is quoted as code. */
const firstSentence = (text: string): string => text.replace(/^((?:[^`]|`[^`]*`)*?)[.:] .*/, '$1.');

const summaries = (): [Code, string, string][] =>
  CODES.map((code) => [code, CATALOGUE[code].severity, firstSentence(CATALOGUE[code].meaning)]);

export const listCodes = (): string => table(summaries());

const HOW_TO_IGNORE =
  'An error fails the run, and a warning does so with `--strict`. `--ignore CODE` drops a code everywhere, and the\n' +
  'annotation `talos-hash/ignore: CODE,CODE` drops it for one object. `talos-hash explain CODE` prints an entry.\n';

/** docs/findings.md */
export function summaryPage(): string {
  const rows = summaries().map(([code, ...rest]) => [
    `\`${code}\``,
    ...rest.map((cell) => cell.replaceAll('|', '\\|')),
  ]);
  return paragraphs(
    '# Findings\n',
    '<!-- Printed from src/lib/findings/codes by "npm run docs". -->\n',
    HOW_TO_IGNORE,
    'The entry has the whole meaning and the fix. A code that leaves no right output cannot be ignored.\n',
    [['Code', 'Severity', 'Meaning'], ['---', '---', '---'], ...rows].map((row) => `| ${row.join(' | ')} |\n`).join(''),
  );
}

export function cataloguePage(codes: readonly Code[]): string {
  return paragraphs(
    '# Findings\n',
    HOW_TO_IGNORE,
    ...codes.map(
      (code) =>
        `## ${code}\n\n*${severityOf(code)}.* ${CATALOGUE[code].meaning}\n\n**Fix.** ${CATALOGUE[code].remedy}\n`,
    ),
  );
}
