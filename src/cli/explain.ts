import { CODES, isCode, type Code } from '../findings/catalogue.js';
import { UsageError } from '../base/errors.js';
import { didYouMean } from '../base/text.js';
import { cataloguePage, explainCode, listCodes } from '../report/catalogue.js';
import { paragraphs } from '../report/text.js';
import { EXIT, type Command } from './command.js';
import { print } from './io.js';
import { chosenFormat, formatFlag } from './output.js';

const FORMATS = ['text', 'markdown'] as const;

function knownCode(word: string): Code {
  if (isCode(word)) return word;
  throw new UsageError(`unknown code "${word}"; ${didYouMean(word, CODES)}`.trim());
}

export const command: Command = {
  usage: 'talos-hash explain [CODE]',
  flags: { format: formatFlag(FORMATS) },
  run(args) {
    const codes = args.operands.map(knownCode);
    if (chosenFormat(args, FORMATS) === 'markdown') print(cataloguePage(codes.length > 0 ? codes : CODES));
    else print(codes.length > 0 ? paragraphs(...codes.map(explainCode)) : listCodes());
    return EXIT.fine;
  },
};
