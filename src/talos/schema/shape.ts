import { mapEntries, mapItems, type JsonObject } from '../../lib/json.js';
import type { Minor } from '../config.js';

/**
 * The type that Talos gives a value, which decides how the value is read, merged, deleted and written. A record has
 * fixed fields, as a Go struct has, and a map has any keys. For example:
 *
 *     record({ 'name!*': TEXT, mtu: INTEGER, env: map(TEXT), vlans: list(record({ vlanId: INTEGER }), 'vlanId') })
 */
export type Shape = Leaf | ListShape | MapShape | RecordShape;

/** A value without fields or items of a known shape. */
export interface Leaf {
  readonly type:
    | 'text'
    | 'integer'
    | 'flag'
    | 'duration'
    /** A command-line argument: text, or from 1.13 a list. */
    | 'argument'
    /** Inside a free-form map, where a merge may not change the type of a value. */
    | 'free'
    /** We do not describe it, so it is never reported. */
    | 'any';
  /** Talos tells unset from zero here, so a zero is kept, and overwrites in a merge. */
  readonly optional?: boolean;
  /** Any other value fails the parse. */
  readonly choices?: readonly string[];
  readonly format?: Format;
}

/** What the node demands of a value in the finished config. */
export interface Format {
  readonly rule: 'address' | 'url' | 'choice' | 'number' | 'size' | 'name' | 'label' | 'encoding' | 'expression';
  /** Ends the sentence "it must be …". */
  readonly wanted: string;
  readonly accepts: (text: string, talos: Minor) => boolean;
}

/** What decides whether Talos validates a part of a config at all. */
export interface ValidationContext {
  readonly talos: Minor;
  readonly isControlPlane: boolean;
}

export interface ListShape {
  readonly type: 'list';
  readonly item: Shape;
  /** Items merge when they agree on the first of these keys that the patch sets. */
  readonly mergeBy?: readonly string[];
  readonly replaced?: boolean;
}

export interface MapShape {
  readonly type: 'map';
  readonly key?: Leaf;
  readonly item: Shape;
  readonly replaced?: boolean;
}

export interface RecordShape {
  readonly type: 'record';
  readonly fields: ReadonlyMap<string, FieldShape>;
  /**
   * Talos tells unset from empty here. Any other record is always there, and is left out of the text while it is
   * empty.
   */
  readonly optional: boolean;
  /** Talos checks its formats and required fields only if this is true. */
  readonly isChecked?: (value: JsonObject, context: ValidationContext) => boolean;
  /** As an item of a list or a map, it may not be null. */
  readonly isNeverNull?: boolean;
  readonly replaced?: boolean;
}

/** The versions of Talos that have a kind or a field. */
export interface VersionRange {
  readonly since: Minor;
  readonly removedIn?: Minor | undefined;
}

export interface FieldShape extends VersionRange {
  readonly shape: Shape;
  readonly writtenWhenEmpty: boolean;
  /** The version from which it is no longer written when empty. */
  readonly omittedFrom?: Minor;
  readonly isRequired: boolean;
}

export const TEXT: Leaf = { type: 'text' };
export const INTEGER: Leaf = { type: 'integer' };
export const OPTIONAL_INTEGER: Leaf = { type: 'integer', optional: true };
export const FLAG: Leaf = { type: 'flag', optional: true };
export const DURATION: Leaf = { type: 'duration' };
export const ANY: Leaf = { type: 'any' };
const FREE_VALUE: Leaf = { type: 'free' };
export const TEXTS = list(TEXT);
export const TEXT_MAP = map(TEXT);
export const FREE_MAP = map(FREE_VALUE);
export const ARGUMENTS = map({ type: 'argument' });
export const NAMED: Fields = { 'name!*': TEXT };

export function optional(leaf: Leaf): Leaf {
  return { ...leaf, optional: true };
}

/** A patch appends to a list, unless one of its items has the same `mergeBy` field as an item that is there. */
export function list(item: Shape, ...mergeBy: string[]): ListShape {
  return mergeBy.length > 0 ? { type: 'list', item, mergeBy } : { type: 'list', item };
}

export function map(item: Shape): MapShape {
  return { type: 'map', item };
}

/**
 * Each key lists the names of the fields that have one shape, as in `{ 'disk image': TEXT }`. Talos writes a field
 * marked `name!` even when it is empty, and refuses a config in which one marked `name*` is empty.
 */
export type Fields = Readonly<Record<string, Shape>>;

export function record(...groups: Fields[]): RecordShape {
  const fields = new Map<string, FieldShape>();
  for (const [names, shape] of groups.flatMap((group) => Object.entries(group))) {
    for (const word of names.split(' ')) {
      fields.set(word.replace(/[!*].*/, ''), {
        shape,
        writtenWhenEmpty: word.includes('!'),
        isRequired: word.includes('*'),
        since: 0,
      });
    }
  }
  return { type: 'record', fields, optional: true };
}

/** A record that is always there, even when the text leaves it out. */
export function embedded(...groups: Fields[]): RecordShape {
  return { ...record(...groups), optional: false };
}

export function checkedIf(shape: RecordShape, isChecked: RecordShape['isChecked']): RecordShape {
  return { ...shape, isChecked };
}

export function neverNull(shape: RecordShape): RecordShape {
  return { ...shape, isNeverNull: true };
}

/** A patch takes the place of such a value, and is not merged into it. */
export function replaced<Whole extends ListShape | MapShape | RecordShape>(shape: Whole): Whole {
  return { ...shape, replaced: true };
}

/** Why a version lacks a kind or a field, such as `before Talos 1.12`. Undefined if it has it. */
export function whenAbsent({ since, removedIn }: VersionRange, version: Minor): string | undefined {
  if (version < since) return `before Talos 1.${since}`;
  return removedIn !== undefined && version >= removedIn ? `from Talos 1.${removedIn}` : undefined;
}

export function childShape(shape: Shape, key: string): Shape {
  if (shape.type === 'record') return shape.fields.get(key)?.shape ?? ANY;
  return 'item' in shape ? shape.item : shape;
}

/** How a walk along a shape goes through lists and mappings. */
export interface ChildMapper {
  mapItems: typeof mapItems;
  mapEntries: typeof mapEntries;
}

/** Goes through every child, and changes nothing in place. */
export const EVERY_CHILD: ChildMapper = { mapItems, mapEntries };
