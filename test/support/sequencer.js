const { default: Sequencer } = require('@jest/test-sequencer');

const needsServer = ({ path }) => /[\\/]test[\\/]cluster[\\/]/.test(path);

/** The tests that need a server come first, so that the servers can stop early. */
module.exports = class extends Sequencer {
  static needsServer = needsServer;

  async sort(tests) {
    return (await super.sort(tests)).sort((left, right) => needsServer(right) - needsServer(left));
  }
};
