const SMALL_BYTES = 32_000;
const LARGE_BYTES = 256_000;

/**
 * Runs `work` on an input of this size. On a middling one, V8's optimizing compiler would use as much processor time
 * as the work itself, and finish too late to help. A small one hardly starts it, and `node:v8` takes time to load.
 */
export async function tunedFor<Result>(bytes: number, work: () => Result): Promise<Result> {
  if (bytes < SMALL_BYTES || bytes > LARGE_BYTES) return work();
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--no-opt');
  return work();
}
