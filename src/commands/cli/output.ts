import { styleText } from 'node:util';
import { UsageError } from '../../lib/errors.js';
import { NO_PAINT, type Paint } from '../../lib/format.js';
import type { Arguments, Flag } from './flags.js';
import { isTerminal, STDOUT } from '../../system/terminal.js';

/** The first format is the default. */
export function formatFlag(formats: readonly string[]): Flag {
  return { value: formats.join('|'), help: `how to print the result (default ${formats[0]})` };
}

export function chosenFormat<Format extends string>(args: Arguments, formats: readonly [Format, ...Format[]]): Format {
  const given = args.last('format') ?? formats[0];
  const format = formats.find((each) => each === given);
  if (!format) throw new UsageError(`--format must be one of ${formats.join(', ')}, not "${given}"`);
  return format;
}

/** Colours text only where stdout is a terminal that wants it. */
export async function stdoutPaint(): Promise<Paint> {
  const coloured = !process.env.NO_COLOR && process.env.TERM !== 'dumb' && (await isTerminal(STDOUT));
  return coloured ? (colour, text) => styleText(colour, text) : NO_PAINT;
}
