type Cleanup = () => void | Promise<unknown>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const cleanups = new Set<Cleanup>();
let ending: Promise<never> | undefined;

function listen(method: 'on' | 'off'): void {
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

async function cleanUpAndExit(signal: NodeJS.Signals): Promise<never> {
  // Work that is still running may add a cleanup while we wait for another.
  while (cleanups.size > 0) {
    const latest = [...cleanups].at(-1) as Cleanup;
    cleanups.delete(latest);
    await latest();
  }
  listen('off');
  process.kill(process.pid, signal);
  return new Promise(() => {});
}

function onSignal(signal: NodeJS.Signals): void {
  ending ??= cleanUpAndExit(signal);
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
    await ending;
    cleanups.delete(cleanup);
    if (cleanups.size === 0) listen('off');
  }
}
