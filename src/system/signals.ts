import { AsyncLocalStorage } from 'node:async_hooks';
import { hasLostHelm } from './helm/plugin.js';

type Cleanup = () => void | Promise<unknown>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const cleanups = new Set<Cleanup>();
let ending: Promise<never> | undefined;
/** Set for the work that a cleanup starts. */
const insideCleanup = new AsyncLocalStorage<true>();
const HELM_POLL_MS = 100;

function listen(method: 'on' | 'off'): void {
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

async function cleanUpAndExit(signal: NodeJS.Signals): Promise<never> {
  // Work that is still running may add a cleanup while we wait for another.
  while (cleanups.size > 0) {
    const latest = [...cleanups].at(-1) as Cleanup;
    cleanups.delete(latest);
    await insideCleanup.run(true, latest);
  }
  listen('off');
  process.kill(process.pid, signal);
  return new Promise(() => {});
}

function onSignal(signal: NodeJS.Signals): void {
  ending ??= cleanUpAndExit(signal);
}

function stopIfHelmIsGone(): void {
  if (hasLostHelm()) onSignal('SIGTERM');
}

/** From now on, the end of the Helm whose plugin we are counts as a SIGTERM. */
export function stopWithHelm(): void {
  setInterval(stopIfHelmIsGone, HELM_POLL_MS).unref();
}

/** Never resolves once we have been told to stop. Await it just before a change to the cluster begins. */
export async function unlessInterrupted(): Promise<void> {
  stopIfHelmIsGone();
  await ending;
}

/**
 * Runs `work`. If a signal such as Ctrl-C comes meanwhile, all registered cleanups run, the latest first, and the
 * process then ends by that signal.
 */
export async function whenInterrupted<Result>(cleanup: Cleanup, work: () => Promise<Result>): Promise<Result> {
  if (cleanups.size === 0 && !ending) listen('on');
  cleanups.add(cleanup);
  try {
    return await work();
  } finally {
    // After a signal this never resolves, so the failure of a child that the signal stopped is not reported.
    if (!insideCleanup.getStore()) await ending;
    cleanups.delete(cleanup);
    if (cleanups.size === 0 && !ending) listen('off');
  }
}
