import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { pathOf } from '../servers/api.mjs';

const versionOf = (object) => Number(object?.metadata.resourceVersion ?? 0);

/** A copy of the watched objects. Writes go through it, so a controller never acts twice on a stale view. */
export class Store {
  #objects = new Map();
  #gone = new Set();

  /** `types` maps each kind to its apiVersion. `onChange` gets each new state, and whether the object has gone. */
  constructor(api, types, onChange) {
    Object.assign(this, { api, types, onChange });
    for (const kind of Object.keys(types)) this.#objects.set(kind, new Map());
  }

  #shelf(kind, namespace) {
    const shelves = this.#objects.get(kind) ?? new Map();
    if (!shelves.has(namespace)) shelves.set(namespace, new Map());
    return shelves.get(namespace);
  }

  get(kind, namespace, name) {
    return this.#shelf(kind, namespace).get(name);
  }

  list(kind, namespace) {
    return [...this.#shelf(kind, namespace).values()];
  }

  ownedBy({ metadata: { namespace, uid } }, kind) {
    return this.list(kind, namespace).filter(({ metadata }) => metadata.ownerReferences?.some((by) => by.uid === uid));
  }

  isOrphan({ metadata }) {
    return metadata.ownerReferences?.some(({ uid, controller }) => controller && this.#gone.has(uid)) ?? false;
  }

  #take(object, isGone = false) {
    const { namespace, name, uid } = object.metadata;
    const shelf = this.#shelf(object.kind, namespace);
    if (this.#gone.has(uid) || (!isGone && versionOf(object) <= versionOf(shelf.get(name)))) return object;
    if (isGone) this.#gone.add(uid);
    if (!isGone) shelf.set(name, object);
    else if (shelf.get(name)?.metadata.uid === uid) shelf.delete(name);
    this.onChange(object, isGone);
    return object;
  }

  /** Reads a kind afresh, in one namespace or in all, and gives the version to watch from. */
  async refresh(kind, namespace) {
    const type = { apiVersion: this.types[kind], kind };
    const list = await this.api.call('GET', pathOf({ ...type, metadata: { namespace } }));
    const present = new Set(list.items.map((item) => this.#take({ ...type, ...item }).metadata.uid));
    for (const each of namespace ? [namespace] : [...this.#objects.get(kind).keys()])
      for (const object of this.list(kind, each))
        if (!present.has(object.metadata.uid) && versionOf(object) <= versionOf(list)) this.#take(object, true);
    return list.metadata.resourceVersion;
  }

  async #follow(kind, firstVersion) {
    for (let version = firstVersion; ; version = undefined) {
      try {
        const events = this.api.watch(
          pathOf({ apiVersion: this.types[kind], kind }),
          version ?? (await this.refresh(kind)),
        );
        for await (const { type, object } of events) if (object?.kind === kind) this.#take(object, type === 'DELETED');
      } catch (error) {
        console.error(`watching ${kind}: ${error.message}`);
      }
      await sleep(200);
    }
  }

  async start() {
    await Promise.all(Object.keys(this.types).map(async (kind) => void this.#follow(kind, await this.refresh(kind))));
  }

  async create(kind, fields) {
    const object = { apiVersion: this.types[kind], kind, ...fields };
    const { namespace } = object.metadata;
    return this.#take(await this.api.call('POST', pathOf({ ...object, metadata: { namespace } }), object));
  }

  async patch(object, change, subresource = '') {
    return this.#take(await this.api.call('PATCH', pathOf(object) + subresource, change));
  }

  /** Writes only what differs, so that a controller with nothing to do stays idle. */
  async setStatus(object, status) {
    const isSame = Object.entries(status).every(([key, value]) =>
      isDeepStrictEqual(object.status?.[key] ?? null, value),
    );
    return isSame ? object : this.patch(object, { status }, '/status');
  }

  /** The server removes a deleted object with its last finalizer. */
  async removeFinalizer(object, name) {
    const finalizers = object.metadata.finalizers.filter((each) => each !== name);
    this.#take(await this.api.call('PATCH', pathOf(object), { metadata: { finalizers } }), finalizers.length === 0);
  }

  async delete(object) {
    if (object.metadata.deletionTimestamp) return;
    const answer = await this.api.call('DELETE', pathOf(object));
    this.#take(answer.kind === 'Status' ? object : answer, !answer.metadata.finalizers);
  }
}
