type Cleanup = () => void | Promise<unknown>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const cleanups = new Set<Cleanup>();
let ending: Promise<never> | undefined;

function listen(method: 'on' | 'off'): void {
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

async function end(signal: NodeJS.Signals): Promise<never> {
  // More may come while we wait for one.
  while (cleanups.size > 0) {
    const innermost = [...cleanups].at(-1) as Cleanup;
    cleanups.delete(innermost);
    await innermost();
  }
  listen('off');
  process.kill(process.pid, signal);
  return new Promise(() => {});
}

function onSignal(signal: NodeJS.Signals): void {
  ending ??= end(signal);
}

/** If a signal comes during `work`, runs `cleanup`, innermost first, and then ends the process by that signal. */
export async function whenInterrupted<Result>(cleanup: Cleanup, work: () => Promise<Result>): Promise<Result> {
  if (cleanups.size === 0 && !ending) listen('on');
  cleanups.add(cleanup);
  try {
    return await work();
  } finally {
    // The signal also stops our child programs, and their failure is no news.
    await ending;
    cleanups.delete(cleanup);
    if (cleanups.size === 0) listen('off');
  }
}
