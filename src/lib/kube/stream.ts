import { groupBy, lazy } from '../collections.js';
import { InputError } from '../errors.js';
import { equal, setIn, stringAt, type Json, type Path } from '../json.js';
import { LIMITS, MEBIBYTE } from '../limits.js';
import { countNewlines, escapeRegExp } from '../text.js';
import { YamlDocument } from '../yaml/document.js';
import { REMOVED, splicesFor, withoutRemoved } from '../yaml/rewrite.js';
import { applySplices } from '../yaml/splice.js';
import { splitDocuments } from '../yaml/split.js';
import { objectsIn, relativeTo } from './envelope.js';
import { describe, identify } from './identity.js';
import { ANNOTATION, annotationOf, type Change, type Resource, type ResourceSource } from './resource.js';

/** The only ways in which YAML can spell a word without its letters standing side by side. */
const DISGUISE = /\\(?:[xuU]0*[2-7][0-9a-fA-F]|[\r\n])|!\S*binary|^%TAG/m;

const ENVELOPE = 'ResourceList';

/** One document's text, and what has been worked out about it so far. */
interface Piece {
  text: string;
  isDefinition?: boolean;
  isDisguised?: boolean;
  parsed?: YamlDocument | InputError;
}

/** A document that is not YAML. The message never quotes it. */
export interface Unreadable {
  message: string;
  /** The chart file. */
  source: string | null;
  line: number;
}

function parsed(piece: Piece): YamlDocument | InputError {
  try {
    return (piece.parsed ??= new YamlDocument(piece.text));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return (piece.parsed = error);
  }
}

/** A definition names kinds but refers to no object, and definitions are the bulk of large charts. */
function isDefinition(text: string): boolean {
  const kind = /(?:^|\n)kind: +["']?CustomResourceDefinition["']? *(?=\r?\n)/.exec(text);
  if (!kind || !/^(?:---[^\S\n]*)?(?:\s|#[^\n]*\n)*[a-zA-Z]+:/.test(text.slice(0, 4096))) return false;
  // A later duplicate of the key, or a merge, would make it another kind.
  return !/\n(?:kind|["'<?*&!])/.test(text.slice(kind.index + kind[0].length));
}

function mayHold(piece: Piece, isMentioned: (text: string) => boolean): boolean {
  return (
    !(piece.isDefinition ??= isDefinition(piece.text)) &&
    (isMentioned(piece.text) || (piece.isDisguised ??= DISGUISE.test(piece.text)))
  );
}

/** The chart file that Helm names at the top of a document. */
export function sourceComment(text: string): string | undefined {
  return /^# Source: (.*\S)/m.exec(text)?.[1];
}

export class Stream implements ResourceSource {
  /** Documents that were asked for and could not be read. */
  readonly unreadable: Unreadable[] = [];
  private readonly resources = new Map<Piece, Resource[]>();
  private readonly origins = new Map<Resource, { index: number; path: Path }>();
  private readonly firstLines = lazy(() => {
    let next = 1;
    return this.pieces.map(({ text }) => (next += countNewlines(text)) - countNewlines(text));
  });

  private constructor(
    private readonly pieces: readonly Piece[],
    private readonly releaseNamespace: string | undefined,
  ) {}

  static of(text: string, releaseNamespace?: string): Stream {
    return new Stream(splitDocuments(text), releaseNamespace);
  }

  /** The same documents, none of them parsed again, as a release in that namespace. */
  releasedIn(namespace: string | undefined): Stream {
    return new Stream(this.pieces, namespace);
  }

  /** The envelope that kustomize hands to a function. Its `items` are resources like those of any List. */
  resourceList(): Json | undefined {
    return this.pieces
      .filter((piece) => piece.text.length <= LIMITS.parsedBytes && mayHold(piece, (text) => text.includes(ENVELOPE)))
      .map(parsed)
      .map((document) => (document instanceof InputError ? null : document.value))
      .find((value) => stringAt(value, 'kind') === ENVELOPE);
  }

  get text(): string {
    return this.pieces.map(({ text }) => text).join('');
  }

  mentioning(words: readonly string[], also?: (text: string) => boolean): Resource[] {
    const pattern = new RegExp(words.map(escapeRegExp).join('|'));
    const isMentioned = (text: string): boolean => (words.length > 0 && pattern.test(text)) || also?.(text) === true;
    const wanted = [...this.pieces.entries()].filter(([, piece]) => mayHold(piece, isMentioned));
    if (wanted.reduce((size, [, { text }]) => size + text.length, 0) > LIMITS.parsedBytes) {
      throw new InputError(
        'limit-exceeded',
        `the documents that may concern a template are larger than ${LIMITS.parsedBytes / MEBIBYTE} MiB together`,
      );
    }
    return wanted.flatMap(([index, piece]) => this.resourcesOf(piece, index));
  }

  /** Splices the changes in and reads each edited document again. `misread` lists those that came out otherwise. */
  rewrite(changes: ReadonlyMap<Resource, Change>): { stream: Stream; misread: Resource[] } {
    const pieces = [...this.pieces];
    const stream = new Stream(pieces, this.releaseNamespace);
    const misread: Resource[] = [];
    const located = [...changes].map(([resource, change]) => ({ resource, change, ...this.originOf(resource) }));
    for (const [index, edits] of groupBy(located, (edit) => edit.index)) {
      const [{ resource }] = edits;
      const original = pieces[index] as Piece;
      const document = parsed(original) as YamlDocument;
      const wanted = edits.reduce<Json>(
        (root, { path, change }) => setIn(root, path, change.value ?? REMOVED),
        document.value,
      );
      const requote = edits.flatMap(({ path, change }) => change.requote.map((inner) => [...path, ...inner]));
      const piece = { text: applySplices(original.text, splicesFor(document, wanted, requote)) };
      pieces[index] = piece;
      const again = stream.documentOf(piece, index);
      if (!equal(again?.value, withoutRemoved(wanted))) misread.push(resource);
    }
    return { stream, misread };
  }

  /** `rewrite`, for where a misread could only be our own fault. */
  edited(changes: ReadonlyMap<Resource, Change>): Stream {
    const { stream, misread } = this.rewrite(changes);
    if (misread[0]) throw new Error(`${describe(misread[0])} does not read as planned after editing`);
    return stream;
  }

  without(resources: readonly Resource[]): Stream {
    return this.edited(new Map(resources.map((resource) => [resource, { value: null, requote: [] }])));
  }

  private originOf(resource: Resource): { index: number; path: Path } {
    const origin = this.origins.get(resource);
    if (!origin) throw new Error('a change names a resource of another stream');
    return origin;
  }

  private lineAt({ text }: Piece, index: number, offset: number): number {
    return (this.firstLines()[index] ?? 1) + countNewlines(text, offset);
  }

  private documentOf(piece: Piece, index: number): YamlDocument | undefined {
    const document = parsed(piece);
    if (!(document instanceof InputError)) return document;
    const { code, message, offset } = document;
    const line = this.lineAt(piece, index, offset);
    // Past a limit, the answer has to come at once, not after every other document.
    if (code === 'limit-exceeded') throw new InputError(code, `${message} (stream line ${line})`);
    this.unreadable.push({ message, source: sourceComment(piece.text) ?? null, line });
    this.resources.set(piece, []);
    return undefined;
  }

  private resourcesOf(piece: Piece, index: number): Resource[] {
    const known = this.resources.get(piece);
    const document = known ? undefined : this.documentOf(piece, index);
    if (!document) return known ?? [];
    const resources = objectsIn(document.value).map(({ value, path }) => {
      // Spelled out, since a spread here stands out in profiles.
      const { group, kind, namespace, name } = identify(value, this.releaseNamespace);
      const resource: Resource = {
        group,
        kind,
        namespace,
        name,
        value,
        source:
          annotationOf(value, ANNOTATION.helm4File) ??
          sourceComment(piece.text) ??
          annotationOf(value, 'config.kubernetes.io/path'),
        blocks: document.blocks.flatMap((block) => {
          const inner = relativeTo(path, block.path);
          return inner ? [{ ...block, path: inner }] : [];
        }),
        emptyInFlow: document.emptyInFlow.map((each) => relativeTo(path, each)).filter((each) => each !== undefined),
        finalScalar: relativeTo(path, document.finalScalar),
        lineOf: (inner) => this.lineAt(piece, index, document.locate([...path, ...inner]).offset),
      };
      this.origins.set(resource, { index, path });
      return resource;
    });
    this.resources.set(piece, resources);
    return resources;
  }
}
