import { setTimeout as sleep } from 'node:timers/promises';

export interface Clock {
  /** In milliseconds since 1970. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Repeats `action` until the returned function is called. */
  every(milliseconds: number, action: () => void): () => void;
}

export const clock: Clock = {
  now: Date.now,
  sleep,
  every(milliseconds, action) {
    const timer = setInterval(action, milliseconds);
    return () => clearInterval(timer);
  },
};
