import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../ports/system.js';

export const clock: Clock = {
  now: Date.now,
  sleep,
  every(milliseconds, action) {
    const timer = setInterval(action, milliseconds);
    return () => clearInterval(timer);
  },
};
