import { run } from '../support/programs.js';

test('a unit test cannot start a process', () => {
  expect(() => run(process.execPath, ['--version'])).toThrow('may start no process');
});
