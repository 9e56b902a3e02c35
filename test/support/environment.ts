// Jest loads this once for each worker, outside the sandbox that it makes for each test file.
import { join } from 'node:path';
import { TestEnvironment } from 'jest-environment-node';
import { createSyncFn } from 'synckit';
import { tuneFor } from '../../src/system/optimizer';
import Sequencer from './sequencer';
import { borrow, stopIdle } from './servers/lender';

// Jest ends a slow worker with a signal, which would skip the handlers that stop the servers.
process.once('SIGTERM', () => process.exit(143));
process.once('SIGINT', () => process.exit(130));

// Each test file loads the sources afresh, so V8's optimizer earns back as little as in a render of 100 kB.
tuneFor(100_000);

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
