import { setTimeout as sleep } from 'node:timers/promises';
import { releaseParts } from './core/machines.mjs';
import { conditionOf, holds, isLeaving } from './objects.mjs';
import { Store } from './store.mjs';

/** A namespace opts in by this label, whose value is the name of the controllers that are to serve it. */
export const SERVED_BY = 'stand-in.test/served-by';
/** On a namespace, as JSON: `{hosts: {POOL: N}, bootSeconds: N}`. */
const SETTINGS = 'stand-in.test/settings';

/**
 * How long the real programs must be silent: when all looks done, when a pool may be stuck or only slow, and when they
 * wait for a timer. The manager repeats a failed preflight check after 15 seconds, and a drain after 20. Sidero's
 * control plane provider waits up to 20, and then watches its nodes for 5.
 */
const QUIET_MS = { done: 2000, unfinished: 12_000, retrying: 30_000 };

/** Runs every controller over a namespace whenever something in it changes. */
export class Loop {
  #sites = new Map();
  #changedAt = 0;
  #isStarted = false;

  constructor(api, types, { name, controllers, isReal, isControlPlaneReal, record }) {
    Object.assign(this, { name, controllers, isReal, isControlPlaneReal });
    this.store = new Store(api, types, (object, isGone) => {
      const { kind, metadata } = object;
      // A Node's name starts with its machine's namespace.
      const namespace = metadata.namespace ?? metadata.name.split('.')[0];
      const site = this.#siteOf(namespace);
      if (!site) return;
      if (kind === 'Machine') record(this.store, object, isGone);
      if (isGone && !isReal && /^Machine(Pool)?$/.test(kind)) site.gone.push(object);
      this.#changedAt = Date.now();
      void this.#run(site);
    });
  }

  async start() {
    await this.store.refresh('Namespace');
    await this.store.start();
    this.#isStarted = true;
    for (const site of this.#sites.values()) void this.#run(site);
  }

  #siteOf(namespace) {
    const { labels, annotations } = this.store.get('Namespace', undefined, namespace)?.metadata ?? {};
    if (labels?.[SERVED_BY] !== this.name) return undefined;
    const wakeAt = (time) => {
      if (site.wakes.has(time) || time - Date.now() > 3_600_000) return;
      site.wakes.add(time);
      setTimeout(() => site.wakes.delete(time) && this.#run(site), time - Date.now() + 5);
    };
    const fresh = { store: this.store, namespace, wakeAt, wakes: new Set(), kubeconfigs: new Set(), gone: [] };
    const site = this.#sites.get(namespace) ?? fresh;
    this.#sites.set(namespace, site);
    return Object.assign(site, { settings: JSON.parse(annotations?.[SETTINGS] ?? '{}') });
  }

  async #run(site) {
    site.isDirty = true;
    if (site.isBusy || !this.#isStarted) return;
    site.isBusy = true;
    const attempt = async (step) => {
      try {
        await step();
      } catch (error) {
        console.error(error.status ? error.message : error);
        if (error.status !== 404) site.wakeAt(Date.now() + 200);
      }
    };
    while (site.isDirty) {
      site.isDirty = false;
      await Promise.all(site.gone.splice(0).map((object) => attempt(() => releaseParts(this.store, object))));
      for (const [kind, reconcile, isSerial] of this.controllers) {
        const steps = this.store.list(kind, site.namespace).map((object) => () => reconcile(site, object));
        if (isSerial) for (const step of steps) await attempt(step);
        else await Promise.all(steps.map(attempt));
      }
    }
    site.isBusy = false;
  }

  #looksDone(namespace) {
    const all = (...kinds) => kinds.flatMap((kind) => this.store.list(kind, namespace));
    const isAtRest = ({ metadata, spec, status = {} }) =>
      status.observedGeneration === metadata.generation &&
      (status.replicas ?? 0) === spec.replicas &&
      (status.readyReplicas ?? 0) === spec.replicas &&
      (status.upToDateReplicas ?? spec.replicas) === spec.replicas;
    const pools = all('MachineDeployment', 'MachineSet', 'MachinePool', 'TalosControlPlane');
    return (
      pools.every((pool) => isAtRest(pool) && !isLeaving(pool) && !holds(pool, 'Paused')) &&
      all('TalosControlPlane').every((controlPlane) => holds(controlPlane, 'Ready')) &&
      !all('Cluster').some(isLeaving) &&
      all('Machine').every((machine) => holds(machine, 'Available') && !isLeaving(machine))
    );
  }

  #quietMs(namespace) {
    if (!this.isReal) return 0;
    if (this.#looksDone(namespace)) return QUIET_MS.done;
    const failsPreflight = (set) => conditionOf(set, 'ScalingUp')?.message.includes('preflight check failed');
    const isRetrying =
      this.isControlPlaneReal ||
      this.store.list('MachineSet', namespace).some(failsPreflight) ||
      this.store.list('Machine', namespace).some(isLeaving);
    return isRetrying ? QUIET_MS.retrying : QUIET_MS.unfinished;
  }

  #unheeded(namespace) {
    return this.store
      .list('MachineDeployment', namespace)
      .filter((pool) => pool.status?.observedGeneration !== pool.metadata.generation && !isLeaving(pool));
  }

  /** Resolves once the controllers have seen all that was written to the namespace, and have nothing left to do. */
  async settle(namespace) {
    const calledAt = Date.now();
    const kinds = Object.keys(this.store.types).filter((kind) => kind !== 'Node' && kind !== 'Namespace');
    await this.store.refresh('Namespace');
    await Promise.all(kinds.map((kind) => this.store.refresh(kind, namespace)));
    const site = this.#siteOf(namespace);
    // Helm applies a pool before its template, and the real manager waits ever longer to try such a pool again.
    const nudge = { metadata: { labels: { 'stand-in.test/settled-at': String(calledAt) } } };
    for (const pool of this.isReal ? this.#unheeded(namespace) : [])
      await this.store.patch(pool, nudge).catch(({ message }) => console.error(message));
    const isWorking = () => site.isBusy || [...site.wakes].some((time) => time < Date.now() + 30_000);
    while (isWorking() || Date.now() - Math.max(calledAt, this.#changedAt) < this.#quietMs(namespace)) await sleep(20);
  }
}
