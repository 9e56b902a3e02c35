// Fills in `gives` for the cases that have none, from a released build: node test/frozen/record.js PACKAGE/dist/index.js
const { readFileSync, writeFileSync } = require('node:fs');
const { join, resolve } = require('node:path');
const { parseDocument } = require('yaml');
const { FILES, casesIn, namesFrom } = require('./corpus.js');

const released = require(resolve(process.argv[2]));
for (const file of FILES) {
  const document = parseDocument(readFileSync(join(__dirname, file), 'utf8'));
  const fresh = [...casesIn(file).entries()].filter(([, { gives }]) => gives === undefined);
  for (const [index, each] of fresh) {
    document.setIn(['cases', index, 'gives'], document.createNode(namesFrom(released, each), { flow: true }));
  }
  if (fresh.length === 0) continue;
  writeFileSync(join(__dirname, file), document.toString({ lineWidth: 0, flowCollectionPadding: false }));
}
