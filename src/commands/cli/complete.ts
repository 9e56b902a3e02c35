// Answers Helm's shell completion, by way of the plugins' plugin.complete.
import { CODES } from '../../lib/findings/catalogue.js';
import { RULE_IDS } from '../../talos/known-rules.js';
import { IGNORABLE } from '../../render/options.js';
import { EXIT, flagsOf, type Command, type Subcommands } from './command.js';
import { spellingsOf, type Flag } from './flags.js';
import { print } from '../../system/terminal.js';
import { render } from '../post-render.js';

/** The last line of an answer tells the shell whether to offer file names. */
const FILES = ':0';
const NO_FILES = ':4';

/** What to offer as a flag's value, going by its name in the help. Undefined stands for file names. */
function valuesOf({ value = '' }: Flag): readonly string[] | undefined {
  if (value === 'CODE') return IGNORABLE;
  if (value.includes('|')) return value.split('|');
  return /FILE|DIR|PATH|CHART/.test(value) ? undefined : [];
}

/** `words` ends in the one being typed. A candidate may have a tab and a description after it. */
async function completionsFor(words: readonly string[], subcommands: Subcommands): Promise<string[]> {
  const [typed = '', previous = ''] = words.toReversed();
  const offer = (candidates: readonly string[] | undefined, start = typed): string[] =>
    candidates ? [...candidates.filter((each) => each.startsWith(start)), NO_FILES] : [FILES];
  if (words.slice(0, -1).includes('--')) return [FILES];

  const command = (await subcommands.get(words[0] ?? '')?.load())?.command ?? render;
  const flags = spellingsOf(flagsOf(command));
  const [, flagWord = previous, start = typed] = /^(--[^=]+)=(.*)/.exec(typed) ?? [];
  const flag = flags.get(flagWord);
  if (flag?.value) return offer(valuesOf(flag), start);
  if (typed.startsWith('-'))
    return offer(
      [...flags].flatMap(([spelling, { help }]) => (spelling.startsWith('--') ? [`${spelling}\t${help}`] : [])),
    );
  if (words.length <= 1 || words[0] === 'help')
    return offer([...subcommands].map(([name, { about }]) => `${name}\t${about}`));
  return offer(command.usage.includes('[CODE|RULE]') ? [...CODES, ...RULE_IDS] : undefined);
}

export function complete(subcommands: Subcommands): Command {
  return {
    usage: 'talos-hash complete -- WORD…',
    flags: {},
    async run({ operands }) {
      print(`${(await completionsFor(operands, subcommands)).join('\n')}\n`);
      return EXIT.fine;
    },
  };
}
