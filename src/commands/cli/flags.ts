import { parseArgs } from 'node:util';
import { UsageError } from '../../lib/errors.js';
import { didYouMean } from '../../lib/text.js';

export interface Flag {
  /** What the help calls its value; a flag without one is a switch. */
  value?: string;
  short?: string;
  help: string;
}

export type Flags = Readonly<Record<string, Flag>>;

export class Arguments {
  readonly operands: string[] = [];
  /** Whatever follows `--`. */
  readonly passedOn: string[] = [];
  private readonly given = new Map<string, string[]>();

  /** `others` are flags that were taken out before, and only serve as suggestions. */
  constructor(args: readonly string[], flags: Flags, others: readonly string[] = []) {
    const options = Object.fromEntries(
      Object.entries(flags).map(([name, { value, short }]) => [
        name,
        { type: value ? 'string' : 'boolean', ...(short && { short }) } as const,
      ]),
    );
    for (const token of parseArgs({ args: [...args], options, strict: false, tokens: true }).tokens) {
      if (token.kind === 'option-terminator') {
        this.passedOn.push(...args.slice(token.index + 1));
        break;
      }
      if (token.kind === 'positional') {
        this.operands.push(token.value);
        continue;
      }
      const { name, rawName, value, inlineValue } = token;
      const flag = Object.hasOwn(flags, name) ? flags[name] : undefined;
      if (!flag) throw unknownFlag(rawName, [...Object.keys(flags).map((each) => `--${each}`), ...others]);
      const tookAFlag = !inlineValue && /^-./.test(value ?? '');
      if (flag.value && (!value || tookAFlag))
        throw new UsageError(`${rawName} needs a value: ${rawName} ${flag.value}`);
      if (!flag.value && value !== undefined) throw new UsageError(`${rawName} takes no value`);
      this.given.set(name, [...this.all(name), value ?? '']);
    }
  }

  has(name: string): boolean {
    return this.given.has(name);
  }

  all(name: string): string[] {
    return this.given.get(name) ?? [];
  }

  last(name: string): string | undefined {
    return this.all(name).at(-1);
  }
}

function unknownFlag(rawName: string, known: readonly string[]): UsageError {
  const advice = rawName.includes(' ')
    ? `Helm passes each --post-renderer-args as one word, so write ${rawName.replace(/ +/, '=')}`
    : didYouMean(rawName, known).trim();
  return new UsageError(`unknown flag ${rawName}; ${advice}`);
}
