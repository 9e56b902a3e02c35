// What a program writes to stderr may quote any value that it had from us, so it passes through here first.
import { readFileSync, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { createInterface } from 'node:readline';
import { InputError } from '../lib/errors.js';
import { oneLine } from '../lib/format.js';
import { hasChildren, walk, type Json } from '../lib/json.js';
import { keysAlong } from '../lib/secrets/credentials.js';
import { withoutValues } from '../lib/secrets/messages.js';
import { classifiedValues, type Classified } from '../lib/secrets/search.js';
import { readValues } from '../lib/yaml/values.js';
import { printError } from './terminal.js';

let showsSecrets = false;

/** For `--show-secrets`, which holds for the whole run. */
export function showErrorsInFull(): void {
  showsSecrets = true;
}

function documentsIn(text: string): Json[] | undefined {
  try {
    return readValues(text);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** A pipe has been read already, and a URL is Helm's to fetch. */
function contentOf(file: string): string {
  try {
    return statSync(file).isFile() ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

/** No chart's keys are known to us, so each of its values is judged by its own key alone. */
function chartValues(values: Json): Classified[] {
  const found: Classified[] = [];
  walk(values, (value, path) => {
    if (!hasChildren(value)) found.push(...classifiedValues(value, keysAlong(path).slice(-1), documentsIn));
  });
  return found;
}

function valuesOfFlag(flag: string, text: string): Json[] {
  if (flag === '--values' || flag === '-f')
    return text
      .replaceAll('"', '')
      .split(',')
      .flatMap((file) => documentsIn(contentOf(file)) ?? []);
  if (!flag.startsWith('--set')) return [];
  const settings = /^--set-(json|literal)$/.test(flag) ? [text] : text.split(/(?<!\\),/);
  return settings.map((setting) => {
    const [, key = '', value = ''] = /^(?:[^=]*?([^=.]*)=)?(.*)$/s.exec(setting) ?? [];
    if (flag === '--set-json') return { [key]: documentsIn(value) ?? value };
    return { [key]: flag === '--set-file' ? contentOf(value) : value.replace(/\\(?=[,.])/g, '') };
  });
}

/** The values in Helm's flags, and in `input`: a stream of objects, or what `--values=-` reads. */
export function valuesGiven(args: readonly string[], input: string): Classified[] {
  const ofFlags = args.flatMap((arg, index) => {
    const [, flag = '', text = args[index + 1] ?? ''] = /^(-[\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
    return valuesOfFlag(flag, text);
  });
  const ofInput = (document: Json): Classified[] =>
    args.includes('--values=-') ? chartValues(document) : classifiedValues(document, [], documentsIn);
  return [...ofFlags.flatMap(chartValues), ...(documentsIn(input) ?? []).flatMap(ofInput)];
}

export function shownErrors(stderr: string, given: () => readonly Classified[]): string {
  return showsSecrets || stderr === '' ? stderr : withoutValues(stderr, given());
}

/** Prints a running program's stderr. Its last error waits for the end, since a value in it may span lines. */
export async function passErrorsOn(stderr: Readable, given: () => readonly Classified[]): Promise<void> {
  const show = (lines: string[]): void => {
    const shown = shownErrors(lines.join('\n'), given).replaceAll('\t', '  ');
    printError(`${shown.split('\n').map(oneLine).join('\n')}\n`);
  };
  const lastError: string[] = [];
  const lines = createInterface({ input: stderr, crlfDelay: Infinity });
  stderr.once('close', () => lines.close());
  for await (const line of lines) {
    if (lastError.length > 0 || line.startsWith('Error')) lastError.push(line);
    else show([line]);
  }
  if (lastError.length > 0) show(lastError);
}
