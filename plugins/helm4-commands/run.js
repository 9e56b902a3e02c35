module.exports = require('../../scripts/plugin/run.js');
