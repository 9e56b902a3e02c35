// Reads values faster than `YamlDocument` does, and locates only where each entry starts. It takes the everyday forms
// of YAML alone, and gives up on all else, errors included.
// Names depend on the two agreeing: a property test and test/frozen hold them to that.
import {
  COLLECTION_STYLE,
  EVENT_ID,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
  type Event,
  type ScalarEvent,
} from 'js-yaml';
import type { Json, JsonObject, Path } from '../json.js';
import { LIMITS } from '../limits.js';
import type { Dialect } from './dialects.js';
import type { Contents } from './document.js';

/** Within these, a document cannot pass a limit of the other reader: no character is more than three tokens. */
const MOST_CHARACTERS = LIMITS.documentTokens / 4;
const MOST_DEPTH = LIMITS.depth / 4;

const UNUSUAL_TEXT = new RegExp(
  [
    // Tabs, CRs, byte order marks and control characters.
    /[^\n -~\xa0-\u2027\u202a-\ufefe]/,
    // Directives, "...", a "---" that is indented or followed by text, and the long form of a key.
    /^(?:%|\.\.\.| +---|--- +[^ #\n]|[ -]*[?:](?!\S))/,
    // js-yaml lets another item follow a closing quote or bracket on the same line. `key` refuses the same for keys.
    /["'\]}] *-(?!\S)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'm',
);
const STARTS_ENTRY = /(?<=^[ -]*["']?)/my;
const ALONE_ON_LINE = /(?<=^ *)/my;

function matchesAt(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

const UNUSUAL = new Error('the document is not everyday YAML');

/** A key of a block mapping or an item of a block list, with its value. Its lines last until the next entry starts. */
export interface SkimmedEntry {
  step: string | number;
  /** Where the key, or the item's own first key, starts. */
  offset: number | undefined;
  inner: SkimmedEntry[];
}

export interface Skimmed extends Contents {
  readonly entries: SkimmedEntry[];
}

class Skimmer implements Skimmed {
  readonly value: Json;
  readonly entries: SkimmedEntry[] = [];
  readonly blocks: Contents['blocks'] = [];
  readonly emptyInFlow: Path[] = [];
  finalScalar: Path | undefined;

  private readonly path: (string | number)[] = [];
  private readonly visibleEnd: number;
  /** The first event only opens the document. */
  private next = 1;

  constructor(
    private readonly text: string,
    private readonly events: readonly Event[],
    private readonly dialect: Dialect,
  ) {
    this.visibleEnd = text.trimEnd().length;
    if (events[1]?.type === EVENT_ID.SCALAR) throw UNUSUAL;
    this.value = this.node(false, this.entries);
    if (this.next + 1 !== events.length) throw UNUSUAL;
  }

  private take(): Exclude<Event, { type: 1 | 5 | 6 }> {
    const event = this.events[this.next++];
    if (!event || !('tagStart' in event) || event.tagStart >= 0 || event.anchorStart >= 0) throw UNUSUAL;
    return event;
  }

  /** Steps over the end of a list or a mapping, if that comes next. */
  private ends(): boolean {
    const isEnd = this.events[this.next]?.type === EVENT_ID.POP;
    if (isEnd) this.next++;
    return isEnd;
  }

  private node(inFlow: boolean, entries: SkimmedEntry[]): Json {
    const event = this.take();
    if (event.type === EVENT_ID.SCALAR) return this.scalar(event, inFlow);
    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    if (event.type === EVENT_ID.SEQUENCE) {
      const items: Json[] = [];
      while (!this.ends()) {
        const inner: SkimmedEntry[] = [];
        const step = items.length;
        items.push(this.child(step, isFlow, inner));
        if (!isFlow) entries.push({ step, offset: inner[0]?.offset, inner });
      }
      return items;
    }
    // As in `[a: b]`.
    if (isFlow && this.text[event.start] !== '{') throw UNUSUAL;
    const object: JsonObject = {};
    while (!this.ends()) {
      const { valueStart } = this.events[this.next] as ScalarEvent;
      const key = this.key(isFlow);
      if (key === '__proto__' || Object.hasOwn(object, key)) throw UNUSUAL;
      const inner: SkimmedEntry[] = [];
      if (!isFlow) entries.push({ step: key, offset: valueStart, inner });
      object[key] = this.child(key, isFlow, inner);
    }
    return object;
  }

  private child(step: string | number, inFlow: boolean, entries: SkimmedEntry[]): Json {
    this.path.push(step);
    const value = this.node(inFlow, entries);
    this.path.pop();
    return value;
  }

  private key(inFlow: boolean): string {
    const event = this.take();
    if (event.type !== EVENT_ID.SCALAR || !event.fast || event.valueEnd - event.valueStart > 500) throw UNUSUAL;
    const text = getScalarValue(this.text, event);
    if (text === '<<' || !(inFlow || matchesAt(STARTS_ENTRY, this.text, event.valueStart))) throw UNUSUAL;
    if (this.dialect.strictKeys || event.style !== SCALAR_STYLE.PLAIN) return this.dialect.string(text);
    const key = this.dialect.plain(text);
    if (typeof key !== 'string') throw UNUSUAL;
    return key;
  }

  private scalar(event: ScalarEvent, inFlow: boolean): Json {
    const { style, valueStart, valueEnd } = event;
    const text = getScalarValue(this.text, event);
    let end = valueEnd;
    if (style === SCALAR_STYLE.LITERAL_BLOCK) {
      this.checkBlock(event);
      this.blocks.push({ path: [...this.path], folded: false, value: text });
    } else if (valueStart < 0) {
      // An omitted value has no position, so nothing tells whether it ends the document.
      if (inFlow || this.events.slice(this.next, this.next + MOST_DEPTH + 2).every(isEnd)) throw UNUSUAL;
    } else if (style === SCALAR_STYLE.FOLDED_BLOCK || this.text.lastIndexOf('\n', valueEnd - 1) >= valueStart) {
      throw UNUSUAL;
    } else if (style !== SCALAR_STYLE.PLAIN) {
      end += '"'.length;
    } else if (!inFlow && matchesAt(ALONE_ON_LINE, this.text, valueStart)) {
      // `yaml` refuses some of these when a comment comes before them.
      throw UNUSUAL;
    }
    if (end >= this.visibleEnd) this.finalScalar = [...this.path];
    return style === SCALAR_STYLE.PLAIN ? this.dialect.plain(text) : this.dialect.string(text);
  }

  /** The readers differ on lines of nothing but spaces, and on a block that the text ends in the middle of. */
  private checkBlock({ valueStart, valueEnd }: ScalarEvent): void {
    const lines = this.text.slice(valueStart, valueEnd);
    const header = this.text.slice(this.text.lastIndexOf('\n', valueStart - 2) + 1, valueStart);
    if (!/^ *\S/.test(lines) || /^ +$/m.test(lines) || !lines.endsWith('\n') || /\|[-+]?\d/.test(header)) throw UNUSUAL;
  }
}

const isEnd = ({ type }: Event): boolean => type === EVENT_ID.POP;

/** Reads one piece from `splitDocuments`. Undefined if it has to go to `YamlDocument`. */
export function skim(text: string, dialect: Dialect): Skimmed | undefined {
  if (text.length > MOST_CHARACTERS || UNUSUAL_TEXT.test(text)) return undefined;
  try {
    const { value, entries, blocks, emptyInFlow, finalScalar } = new Skimmer(
      text,
      parseEvents(text, { maxDepth: MOST_DEPTH }),
      dialect,
    );
    return { value, entries, blocks, emptyInFlow, finalScalar };
  } catch (error) {
    if (error === UNUSUAL || error instanceof YAMLException) return undefined;
    throw error;
  }
}
