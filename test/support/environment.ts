// Jest loads this once for each worker, outside the sandbox that it makes for each test file.
import { join } from 'node:path';
import { TestEnvironment } from 'jest-environment-node';
import { createSyncFn } from 'synckit';
import Sequencer from './sequencer';
import { borrow, stopIdle } from './servers/lender';

// Jest ends a slow worker with a signal, which would skip the handlers that stop the servers.
process.once('SIGTERM', () => process.exit(143));
process.once('SIGINT', () => process.exit(130));

let requester;
const request = (...args) => (requester ??= createSyncFn(join(__dirname, 'servers/requests.mjs')))(...args);

export default class extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    this.needsServer = Sequencer.needsServer({ path: context.testPath });
  }

  async setup() {
    await super.setup();
    if (!this.needsServer) await stopIdle();
    this.global.apiServers = { borrow, request };
  }
}
