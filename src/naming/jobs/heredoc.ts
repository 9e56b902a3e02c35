import type { HereDoc, WordPart } from 'unbash';
import { isInvalidYaml } from '../../lib/errors.js';
import { equal, mapStrings, setIn, stringAt, walk, type Json, type JsonObject, type Path } from '../../lib/json.js';
import type { Change, Resource } from '../../lib/kube/resource.js';
import { YamlDocument } from '../../lib/yaml/document.js';
import { objectsIn } from '../../lib/kube/envelope.js';
import { splicesFor } from '../../lib/yaml/rewrite.js';
import { shifted, type Splice } from '../../lib/yaml/splice.js';
import { splitDocuments } from '../../lib/yaml/split.js';
import type { ContainerText } from './containers.js';
import { Expansion } from './expansion.js';
import type { TextEdit } from './kubectl.js';
import { withoutFinalNewlines } from '../../lib/text.js';
import { hasToken, placeholdersToTokens, tokensToPlaceholders } from '../../lib/tokens.js';
import type { Variables } from './variables.js';

interface HeredocObject {
  value: JsonObject;
  /** Where a field is written, in the script. */
  offsetOf: (path: Path) => number;
}

/** What the shell does to a heredoc's own text: it drops leading tabs for `<<-`, and the backslash of an escape. */
function literalSubstitutions(heredoc: HereDoc, start: number, end: number): Splice[] {
  const escapes = !heredoc.delimiter?.quoted;
  const lineStart = start === 0 ? String.raw`(?<![^\n])` : String.raw`(?<=\n)`;
  const patterns = [
    // The shell joins a line that ends in a backslash to the next before it drops tabs. So the tabs of that next line
    // stay, unless the first held nothing but tabs.
    ...(heredoc.operator === '<<-'
      ? [String.raw`(?<tabs>${lineStart}(?:\t${escapes ? String.raw`|\\\n` : ''})+)`]
      : []),
    ...(escapes ? [String.raw`(?:\\\n\t*)+|\\[$\x60\\]`] : []),
  ];
  if (patterns.length === 0) return [];
  const matches = heredoc.body.text.slice(start, end).matchAll(new RegExp(patterns.join('|'), 'g'));
  return [...matches].map(({ 0: written, index, groups }) => ({
    start: start + index,
    end: start + index + written.length,
    text: groups?.tabs ? '' : written.replace(/\\\n|^\\/g, ''),
  }));
}

/** A heredoc's text as the shell would emit it, read as YAML. */
export class Heredoc {
  readonly expansion: Expansion;
  /** Each expansion in the body, beside what it yields. */
  readonly expanded: { part: WordPart; text: string }[] = [];
  /** Documents that are not YAML. */
  readonly unreadable: { text: string; offset: number }[] = [];
  readonly resources: Resource[] = [];
  private readonly documents: {
    start: number;
    document: YamlDocument;
    objects: { resource: Resource; path: Path }[];
  }[] = [];

  constructor(
    readonly host: ContainerText,
    readonly node: HereDoc,
    variables: Variables,
  ) {
    const { body, delimiter } = node;
    const substitutions: Splice[] = [];
    let offset = 0;
    for (const part of delimiter?.quoted ? [] : (body.parts ?? [])) {
      if (part.type === 'Literal') continue;
      const [start, end, text] = [part.pos - body.pos, part.end - body.pos, variables.expand(part)];
      substitutions.push(...literalSubstitutions(node, offset, start), { start, end, text });
      this.expanded.push({ part, text });
      offset = end;
    }
    substitutions.push(...literalSubstitutions(node, offset, body.text.length));
    const escape = (text: string): string => (delimiter?.quoted ? text : text.replace(/[$`\\]/g, '\\$&'));
    this.expansion = new Expansion(body.text, substitutions, escape);
  }

  /** Where a backslash and a line break split a `$NAME`. The shell would read one name there, and our parser would not. */
  get splitExpansionAt(): number | undefined {
    const { body, delimiter } = this.node;
    const split = delimiter?.quoted ? null : /(?<!\\)(?:\\\\)*\$(?:(?:\\\n)+[^\s\\]|\w+(?:\\\n)+\w)/.exec(body.text);
    return split ? body.pos + split.index : undefined;
  }

  /** Parses the text, and fills `resources` and `unreadable`. */
  read(toResource: (object: HeredocObject) => Resource): void {
    for (const { start, text } of splitDocuments(this.expansion.text)) {
      const inScript = (offset: number): number => this.node.body.pos + this.expansion.sourceOffset(start + offset);
      try {
        const document = new YamlDocument(text);
        const objects = objectsIn(document.value).map(({ value, path }) => ({
          path,
          resource: toResource({
            value: mapStrings(value, tokensToPlaceholders) as JsonObject,
            offsetOf: (inner) => inScript(document.locate([...path, ...inner]).offset),
          }),
        }));
        this.documents.push({ start, document, objects });
        this.resources.push(...objects.map(({ resource }) => resource));
      } catch (error) {
        if (!isInvalidYaml(error)) throw error;
        this.unreadable.push({ text, offset: inScript(error.offset) });
      }
    }
  }

  /** The edits of the script that make this heredoc yield the changed resources. */
  editsFor(changes: ReadonlyMap<Resource, Change>): TextEdit[] {
    const splices = this.documents.flatMap(({ start, document, objects }) => {
      const wanted = objects.reduce<Json>((root, { resource, path }) => {
        const value = changes.get(resource)?.value;
        return value ? setIn(root, path, mapStrings(value, placeholdersToTokens)) : root;
      }, document.value);
      return equal(wanted, document.value) ? [] : splicesAt(start, document, this.writable(start, document, wanted));
    });
    return this.expansion
      .pullBack(splices)
      .map((splice) => ({ ...shifted(splice, this.node.body.pos), host: this.host }));
  }

  /** `wanted`, less each final newline that would mean quoting a run-time value anew, which could change how it is read. */
  private writable(start: number, document: YamlDocument, wanted: Json): Json {
    let result = wanted;
    walk(wanted, (value, path) => {
      if (typeof value !== 'string') return;
      const given = stringAt(document.value, ...path);
      if (given === undefined || given === value || withoutFinalNewlines(given) !== withoutFinalNewlines(value)) return;
      const alone = this.expansion.pullBack(splicesAt(start, document, setIn(document.value, [...path], value)));
      if (alone.some(({ text }) => hasToken(text))) result = setIn(result, [...path], given);
    });
    return result;
  }
}

function splicesAt(start: number, document: YamlDocument, wanted: Json): Splice[] {
  return splicesFor(document, wanted).map((splice) => shifted(splice, start));
}
