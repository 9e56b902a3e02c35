import { applyOperation, unescapePathComponent } from 'fast-json-patch';
import {
  equal,
  getIn,
  hasChildren,
  isObject,
  stringAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../lib/json.js';
import { toPointer } from '../../lib/pointer.js';
import { shownPointer } from '../../lib/secrets/show.js';
import { ConfigFailure, type Config } from '../config.js';
import { asDocument } from '../schema/documents.js';
import { containsUnknown, isUnknown, mayHaveUnknownChild } from '../unknown.js';
import { Drafts, remove } from './drafts.js';

/** Where a JSON pointer leads. In a list the key is an index from the start, and is in range. */
interface Target {
  readonly parentPath: Path;
  readonly parent: JsonObject | Json[];
  readonly key: string | number;
  readonly value: Json | undefined;
}

/** The null of a test that is written in YAML. Unlike JSON's, it matches `[]` and `{}`, and not a missing key. */
export const YAML_NULL: JsonObject = Object.freeze({});

type Edit = 'add' | 'replace' | 'remove';

/** What must exist at the end of a pointer: a place to insert at, only the parent, or the value too. */
type Need = 'room' | 'parent' | 'value';

/** Go's library takes a sign and leading zeros, and counts a negative index from the end. */
function indexIn(length: number, step: string): number | undefined {
  const index = /^[-+]?\d+$/.test(step) ? Number(step) : NaN;
  return index >= -length && index < length ? (index + length) % length : undefined;
}

/** Two interfaces may turn out to merge into one, when the name of either is not known yet. */
function mayHaveMerged(items: Json[]): boolean {
  return (
    items.length > 1 && items.some((item) => containsUnknown(getIn(item, 'interface') ?? getIn(item, 'deviceSelector')))
  );
}

function locate(document: JsonObject, pointer: string, need: Need): Target {
  // Whatever precedes the first slash is dropped.
  const steps = pointer.split('/').slice(1).map(unescapePathComponent);
  const parentPath: (string | number)[] = [];
  let parent: Json | undefined = document;
  const passed: (Json | undefined)[] = [];

  const missing = (length: number, fault = 'does not exist'): ConfigFailure => {
    const path = shownPointer(toPointer(steps.slice(0, length)));
    const doubt = passed.some((each) => mayHaveUnknownChild(each) || (Array.isArray(each) && mayHaveMerged(each)));
    if (doubt) return new ConfigFailure('unknowable', `whether ${path} exists is not known yet`);
    return new ConfigFailure('does-not-apply', `${path} ${fault}`, path);
  };

  for (const [depth, step] of steps.entries()) {
    passed.push(parent);
    if (parent === undefined || parent === null) throw missing(depth);
    if (typeof parent !== 'object') throw missing(depth, 'is neither a mapping nor a list');
    const last = depth === steps.length - 1;
    let key: string | number | undefined = step;
    if (Array.isArray(parent)) {
      key =
        last && need === 'room' ? indexIn(parent.length + 1, step === '-' ? '-1' : step) : indexIn(parent.length, step);
    }
    if (key === undefined) throw missing(depth + 1);
    const value = getIn(parent, key);
    if (last && value === undefined && need === 'value') throw missing(depth + 1);
    if (last) return { parentPath, parent, key, value };
    parentPath.push(key);
    parent = value;
  }
  throw new ConfigFailure('does-not-apply', 'the path has no slash');
}

function editAt(document: JsonObject, { parentPath, key }: Target, op: Edit, value: Json, drafts: Drafts): JsonObject {
  return drafts.editAt(document, parentPath, (parent) => {
    // To the library, this key is the prototype. To Talos it is a key like any other.
    if (key === '__proto__') return op === 'remove' ? remove(parent, key) : drafts.set(parent, key, value);
    applyOperation(parent, { op, path: toPointer([key]), value }, false, true, false);
    if (op !== 'remove') drafts.recordChange(parent, key);
  });
}

function pointerOf(operation: Json, key: 'path' | 'from'): string {
  const pointer = stringAt(operation, key);
  if (pointer === undefined) throw new ConfigFailure('invalid', `the operation has no "${key}"`);
  if (isUnknown(pointer)) throw new ConfigFailure('unknowable', `the operation's "${key}" is not known yet`);
  return pointer;
}

function applyOne(document: JsonObject, operation: Json, drafts: Drafts): JsonObject {
  const edit = (from: JsonObject, target: Target, op: Edit, value: Json = null): JsonObject =>
    editAt(from, target, op, value, drafts);
  const op = stringAt(operation, 'op');
  if (isUnknown(op) || mayHaveUnknownChild(operation))
    throw new ConfigFailure('unknowable', 'the operation is not known yet');
  if (!isObject(operation)) throw new ConfigFailure('invalid', 'an operation is not a mapping');
  const path = pointerOf(operation, 'path');
  const value = operation.value ?? null;
  switch (op) {
    case 'add':
      return edit(document, locate(document, path, 'room'), op, value);
    case 'replace':
      return path === '' ? asDocument(value) : edit(document, locate(document, path, 'parent'), op, value);
    case 'remove':
      return edit(document, locate(document, path, 'value'), op);
    case 'copy':
    case 'move': {
      // A copied value is held twice from here on.
      drafts.forgetAll();
      const source = locate(document, pointerOf(operation, 'from'), op === 'move' ? 'value' : 'parent');
      const rest = op === 'move' ? edit(document, source, 'remove') : document;
      return edit(rest, locate(rest, path, 'room'), 'add', source.value);
    }
    case 'test': {
      const target = path === '' ? undefined : locate(document, path, value === YAML_NULL ? 'value' : 'parent');
      const found = target ? (target.value ?? null) : document;
      if (value === YAML_NULL ? typeof found === 'object' && !hasChildren(found) : equal(found, value)) return document;
      const doubt = containsUnknown(found) || containsUnknown(value) || mayHaveUnknownChild(target?.parent);
      throw new ConfigFailure(
        doubt ? 'unknowable' : 'does-not-apply',
        `${shownPointer(path)} does not have the tested value`,
      );
    }
    default:
      throw new ConfigFailure('invalid', '"op" is none of add, remove, replace, move, copy and test');
  }
}

/** RFC 6902 as Talos's library has it. Keys are not checked: that is for `checkLoadable`. */
export function applyJsonPatch(config: Config, operations: readonly Json[], drafts = new Drafts()): Config {
  const [document] = config;
  if (!document || config.length > 1) {
    throw new ConfigFailure('multi-document', `a JSON patch needs one document, and the config has ${config.length}`);
  }
  return [operations.reduce<JsonObject>((patched, operation) => applyOne(patched, operation, drafts), document)];
}
