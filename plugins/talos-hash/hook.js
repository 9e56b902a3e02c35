require('../../scripts/plugin/hook.js').installCommands();
