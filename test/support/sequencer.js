const { default: Sequencer } = require('@jest/test-sequencer');

/** Those that need a server come first, so that the servers can stop early. The short ones fill the gaps at the end. */
const FOLDERS = ['cluster', 'release', 'tools', 'frozen', 'unit/render', 'unit'];
const rankOf = ({ path }) => FOLDERS.findIndex((folder) => path.replaceAll('\\', '/').includes(`/test/${folder}/`));

module.exports = class extends Sequencer {
  static needsServer = (test) => rankOf(test) === 0;

  async sort(tests) {
    return (await super.sort(tests)).sort((left, right) => rankOf(left) - rankOf(right));
  }
};
