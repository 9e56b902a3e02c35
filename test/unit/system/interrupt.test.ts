import { whenInterrupted } from '../../../src/system/signals.js';

test('Ctrl-C cleans up innermost first, and also after work that began while it waited', async () => {
  const cleaned = [];
  const killed = new Promise((resolve) =>
    jest.spyOn(process, 'kill').mockImplementation((_, signal) => resolve(signal)),
  );
  const hold = (cleanup) => void whenInterrupted(cleanup, () => new Promise(() => {}));
  hold(() => cleaned.push('outer'));
  hold(async () => {
    // While Helm ends, a heartbeat may start a kubectl, with a token in a file.
    await Promise.resolve();
    hold(() => cleaned.push('late'));
    cleaned.push('inner');
  });
  process.emit('SIGINT', 'SIGINT');
  expect([await killed, cleaned]).toEqual(['SIGINT', ['inner', 'late', 'outer']]);
});
