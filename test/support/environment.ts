// Jest loads this once for each worker, outside the sandbox that it makes for each test file.
import { TestEnvironment } from 'jest-environment-node';
import { borrow } from './servers/lender';

// Jest ends a slow worker with a signal, which would skip the handlers that stop the servers.
process.once('SIGTERM', () => process.exit(143));
process.once('SIGINT', () => process.exit(130));

export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.apiServers = { borrow };
  }
}
