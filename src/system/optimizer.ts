import { setFlagsFromString } from 'node:v8';

/** Below these sizes of input, V8's compilers cost a render more time than they save. */
const SETTINGS = [
  { belowBytes: 32_000, flag: '--no-sparkplug', usual: '--sparkplug' },
  // Only code that stays hot for long is optimized.
  { belowBytes: 256_000, flag: '--interrupt-budget=500000', usual: '--interrupt-budget=67584' },
  // Most of the optimizer's time goes into what it inlines.
  {
    belowBytes: 256_000,
    flag: '--max-inlined-bytecode-size-cumulative=150',
    usual: '--max-inlined-bytecode-size-cumulative=920',
  },
];

/** That of Node 20. Flags come and go between versions, and V8 prints an error for one that it does not know. */
const MEASURED_V8 = '11.3.';

/** Sets V8 for an input of this size. Gives a function that sets it back. */
export function tuneFor(bytes: number): () => void {
  const settings = SETTINGS.filter(
    ({ belowBytes }) => bytes < belowBytes && process.versions.v8.startsWith(MEASURED_V8),
  );
  for (const { flag } of settings) setFlagsFromString(flag);
  return () => settings.forEach(({ usual }) => setFlagsFromString(usual));
}

export function tunedFor<Result>(bytes: number, work: () => Result): Result {
  const setBack = tuneFor(bytes);
  try {
    return work();
  } finally {
    // The build takes its code cache after a render, and V8 accepts a cache only under the flags it was taken with.
    setBack();
  }
}
