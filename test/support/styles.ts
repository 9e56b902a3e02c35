// Writes values as YAML in random styles. It shares no code with the product, so that each checks the other.
import fc from 'fast-check';

const isCollection = (value) => typeof value === 'object' && value !== null;
const isBare = (text) => /^[a-z][\w./-]*$/i.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text);
const PRINTABLE = /^[ -~\u00a1-\u024f]*$/;
const escaped = (character) => `\\U${character.codePointAt(0).toString(16).padStart(8, '0')}`;

class Writer {
  anchors = new Map();
  next = 0;

  constructor(choices) {
    this.choices = choices;
  }

  pick(...options) {
    return options[this.choices[this.next++ % this.choices.length] % options.length];
  }

  rarely = () => this.pick(false, false, false, false, false, true);

  scalar(value) {
    if (value === null) return this.pick('null', '~', 'Null');
    if (typeof value === 'boolean') return value ? this.pick('true', 'yes', 'On') : this.pick('false', 'no', 'OFF');
    if (typeof value === 'number')
      return Number.isInteger(value) && value > 0 ? this.pick(`${value}`, `0x${value.toString(16)}`) : `${value}`;
    const quoted = `"${value.replace(/[^ !#-[\]-~]/gu, escaped)}"`;
    return this.pick(
      ...(isBare(value) ? [value, value, `!!str ${value}`] : []),
      ...(PRINTABLE.test(value) ? [`'${value.replaceAll("'", "''")}'`] : []),
      quoted,
      `"${value.replace(/[^]/gu, escaped)}"`,
    );
  }

  entries(object) {
    const entries = Object.entries(object);
    return this.pick(entries, entries, entries.toReversed());
  }

  /** An alias, if an equal value has an anchor by now; otherwise `write`, which may get one. */
  shared(value, write) {
    const key = JSON.stringify(value);
    if (this.anchors.has(key) && this.pick(true, true, false)) return `*${this.anchors.get(key)} `;
    if (!this.rarely()) return write('');
    const name = `a${this.next}`;
    const text = write(`&${name} `);
    this.anchors.set(key, name);
    return text;
  }

  flow(value) {
    return this.shared(value, (anchor) => {
      if (!isCollection(value)) return anchor + this.scalar(value);
      if (Array.isArray(value)) return `${anchor}[${value.map((item) => this.flow(item)).join(', ')}]`;
      const pairs = this.entries(value).map(([key, item]) => `${this.scalar(key)}: ${this.flow(item)}`);
      return `${anchor}{${pairs.join(', ')}}`;
    });
  }

  /** What follows a colon or a dash, up to the end of its last line. */
  block(value, indent) {
    const inner = indent + this.pick('  ', '  ', '    ', ' ');
    const comment = this.rarely() ? ' # TalosConfigTemplate w' : '';
    if (typeof value === 'string' && /^[!-~][ -~\n]*[!-~]\n?$/.test(value) && this.pick(true, false)) {
      const lines = value.replace(/\n$/, '').replace(/^(?=.)/gm, inner);
      return `|${value.endsWith('\n') ? '' : '-'}${comment}\n${lines}\n`;
    }
    if (!isCollection(value) || Object.keys(value).length === 0 || this.rarely())
      return `${this.flow(value)}${comment}\n`;
    const text = this.shared(value, (anchor) => `${anchor}${comment}\n${this.children(value, inner)}`);
    return text.endsWith('\n') ? text : `${text}\n`;
  }

  children(value, indent) {
    const lines = Array.isArray(value)
      ? value.map((item) => `${indent}- ${this.block(item, indent)}`)
      : this.entries(value).map(([key, item]) => `${indent}${this.scalar(key)}: ${this.block(item, indent)}`);
    return lines.join(this.rarely() ? '# between\n\n' : '');
  }

  document(value) {
    this.anchors.clear();
    const start = this.pick('---\n', '---\n', '--- # comment\n', '---\n---\n', '...\n%YAML 1.1\n---\n');
    const body = this.rarely() ? `${this.flow(value)}\n` : this.children(value, '');
    return start + body + this.pick('', '', '...\n');
  }

  stream(objects) {
    const documents = this.rarely() ? [{ apiVersion: 'v1', kind: 'List', items: objects }] : objects;
    const text = documents.map((value) => this.document(value)).join('');
    return (this.rarely() ? '\uFEFF' : '') + (this.rarely() ? text.replaceAll('\n', '\r\n') : text);
  }
}

/** Pass one to `restyled`. */
export const style = fc.array(fc.nat(719), { minLength: 1, maxLength: 300, size: 'max' });
export const restyled = (objects, choices) => new Writer(choices).stream(objects);

/**
 * Text with up to three spots where some characters give way to one of `fragments`. Damage at random seldom leaves
 * anything that can be read, so two texts in three only gain fragments, at the places that `seams` matches.
 */
export function mutated(texts, fragments, seams) {
  const fragment = fc.constantFrom('', ...fragments);
  const spots = (places, lengths) =>
    fc.array(fc.noBias(fc.tuple(fc.constantFrom(...places), fc.nat(9999), fc.constantFrom(...lengths), fragment)), {
      minLength: 1,
      maxLength: 3,
    });
  const damage = fc.oneof(spots([/(?:)/g, /^/gm], [0, 0, 0, 1, 2, 9]), { arbitrary: spots([seams], [0]), weight: 2 });
  return fc.tuple(texts, fc.noBias(damage)).map(([original, chosen]) =>
    chosen.reduce((text, [places, share, length, inserted]) => {
      const offsets = [...text.matchAll(places)].map(({ index }) => index);
      const at = offsets[Math.floor((share * offsets.length) / 10_000)] ?? 0;
      return text.slice(0, at) + inserted + text.slice(at + length);
    }, original),
  );
}
