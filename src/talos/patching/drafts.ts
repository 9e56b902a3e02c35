import { getIn, mapEntries, mapItems, type Json, type JsonObject, type Path } from '../../lib/json.js';
import type { ChildMapper } from '../schema/shape.js';

type Container = JsonObject | Json[];
type Key = string | number;

/**
 * Lets a patch cost its own size, and not that of the config.
 *
 * Configs share their unchanged branches, so a patch must copy a list or a mapping before it edits it. That copy is a
 * draft: nobody else holds it, so later patches edit it in place. A draft also records what was changed in it, for each
 * reader that has gone through it, such as the decoder. The next time, that reader looks only at those changes.
 */
export class Drafts {
  /** For each draft and reader: the changed keys of a mapping, or the changed items of a list, since indexes shift. */
  private readonly unread = new Map<Container, Map<string, Json[]>>();

  /** The value itself if it is a draft, or else a new draft of it. */
  of<Value extends Container>(value: Value): Value {
    if (this.unread.has(value)) return value;
    const copy = (Array.isArray(value) ? [...value] : { ...value }) as Value;
    this.unread.set(copy, new Map());
    return copy;
  }

  /** For when a value comes to be held twice, so that an edit in place would change both. */
  forgetAll(): void {
    this.unread.clear();
  }

  /** Calls `edit` with a draft of the container at `path`, and returns the root that holds it. */
  editAt<Root extends Container>(root: Root, [key, ...rest]: Path, edit: (draft: Container) => void): Root {
    const draft = this.of(root);
    if (key === undefined) edit(draft);
    else this.set(draft, key, this.editAt(getIn(draft, key) as Container, rest, edit));
    return draft;
  }

  set(draft: Container, key: Key, value: Json): void {
    // An assignment to `__proto__` would change the prototype.
    if (key !== '__proto__') (draft as JsonObject)[key] = value;
    else Object.defineProperty(draft, key, { value, enumerable: true, writable: true, configurable: true });
    this.recordChange(draft, key);
  }

  recordChange(draft: Container, key: Key): void {
    const change = Array.isArray(draft) ? (draft[key as number] ?? null) : key;
    this.unread.get(draft)?.forEach((changes) => changes.push(change));
  }

  /** What has changed since the reader last asked. Undefined if it has to read everything. */
  takeChanges(container: Container, reader: string): Json[] | undefined {
    const byReader = this.unread.get(container);
    const changes = byReader?.get(reader);
    byReader?.set(reader, []);
    return changes;
  }

  /** Maps a draft in place, and skips the children that this reader has mapped before. */
  mapperFor(reader: string): ChildMapper {
    const mapChild = (draft: Container, key: Key, change: (child: Json) => Json | undefined): void => {
      const child = getIn(draft, key);
      if (child === undefined) return;
      const mapped = change(child);
      if (mapped === undefined) remove(draft, key);
      else if (!Object.is(mapped, child)) this.set(draft, key, mapped);
    };
    return {
      mapItems: (items, change) => {
        if (!this.unread.has(items)) return mapItems(items, change);
        const mapAt = (index: number): void => mapChild(items, index, (item) => change(item, index));
        const changed = this.takeChanges(items, reader);
        if (changed) for (const item of changed) mapAt(items.findLastIndex((each) => Object.is(each, item)));
        // Backwards, because an item may be removed.
        else for (let index = items.length - 1; index >= 0; index--) mapAt(index);
        return items;
      },
      mapEntries: (object, change) => {
        if (!this.unread.has(object)) return mapEntries(object, change);
        const keys = new Set((this.takeChanges(object, reader) as string[] | undefined) ?? Object.keys(object));
        for (const key of keys) mapChild(object, key, (item) => change(item, key));
        return object;
      },
    };
  }
}

/** A removal needs no record, since it leaves nothing new to read. */
export function remove(draft: Container, key: Key): void {
  if (Array.isArray(draft)) draft.splice(key as number, 1);
  else delete draft[key];
}
