import { UsageError } from '../../lib/errors.js';

/** The flags that Helm knows, by spelling: `--values` and `-f` both give `{ name: 'values', takesValue: true }`. */
export type HelmFlags = ReadonlyMap<string, { name: string; takesValue: boolean }>;

/** One flag of a command line, under its long name: `-f a.yaml` is `{ name: 'values', value: 'a.yaml' }`. */
export interface HelmFlag {
  name: string;
  /** Undefined for a flag that was given no value, such as `--wait`. */
  value: string | undefined;
}

/** Helm 4 still takes these, but no longer lists them. */
const UNLISTED = ['atomic', 'force'];

/** Reads Helm's own `--help`, so that a flag of any later version passes through. */
export function helmFlagsIn(help: string): HelmFlags {
  const listed = [...help.matchAll(/^ +(?:(-\w), )?--([\w-]+)( \S+)?(?: {2}|$)/gm)].flatMap(
    ([, short, name = '', type]) => {
      // A value in brackets, as in --dry-run string[="client"], can only follow an equals sign.
      const flag = { name, takesValue: type !== undefined && !type.includes('[=') };
      return [`--${name}`, ...(short ? [short] : [])].map((spelling) => [spelling, flag] as const);
    },
  );
  return new Map([...UNLISTED.map((name) => [`--${name}`, { name, takesValue: false }] as const), ...listed]);
}

/** Takes Helm's flags out of a command line, parsed as Helm does. `rest` holds the operands and all other flags. */
export function takeHelmFlags(words: readonly string[], known: HelmFlags): { flags: HelmFlag[]; rest: string[] } {
  const [queue, flags, rest]: [string[], HelmFlag[], string[]] = [[...words], [], []];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const [, spelling = '', tail = ''] = /^(--[\w-]+|-\w)(.*)$/s.exec(word) ?? [];
    const flag = known.get(spelling);
    if (!flag) rest.push(word);
    else if (tail.startsWith('=')) flags.push({ name: flag.name, value: tail.slice(1) });
    else if (flag.takesValue) {
      const value = tail || queue.shift();
      if (value === undefined) throw new UsageError(`${spelling} needs a value`);
      flags.push({ name: flag.name, value });
    } else {
      flags.push({ name: flag.name, value: undefined });
      // Short switches may share one dash, as in -if values.yaml.
      if (tail) queue.unshift(`-${tail}`);
    }
  }
  return { flags, rest };
}

export function asWords(flags: readonly HelmFlag[]): string[] {
  return flags.map(({ name, value }) => (value === undefined ? `--${name}` : `--${name}=${value}`));
}

export function valuesOf(flags: readonly HelmFlag[], name: string): string[] {
  return flags.filter((flag) => flag.name === name).map(({ value }) => value ?? 'true');
}

/** Whether any of these flags is set. The last value counts, and `--wait=false` or `--dry-run=none` is off. */
export function isFlagOn(flags: readonly HelmFlag[], ...names: string[]): boolean {
  return names.some((name) => !/^(0|f|false|none)$/i.test(valuesOf(flags, name).at(-1) ?? 'false'));
}
