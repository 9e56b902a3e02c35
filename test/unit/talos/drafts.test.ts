import fc from 'fast-check';
import { generatedConfig } from '../../../src/talos/generated-config.js';
import { readPatch } from '../../../src/talos/patching/patch-text.js';
import { Patcher } from '../../../src/talos/patching/patcher.js';
import { SEED } from '../../support/runs.js';
import { failureOf, interfaces, LIBRARY, machine, patched } from '../../support/talos/engine.js';

const BASE = generatedConfig('worker', 11);
const NICS = '/machine/network/interfaces';
const operation = (op, path, value) => JSON.stringify([{ op, path, value }]);

const PATCHES = ['e', 'f', 5].flatMap((word) => [
  machine(`env: {${word}: a}, certSANs: [${word}]`),
  machine(`env: {${word}: {$patch: delete}}`),
  interfaces(`{interface: ${word}, addresses: [a]}`),
  interfaces(`{interface: ${word}, mtu: 0, vlans: [{vlanId: 1, addresses: [a]}]}`),
  interfaces(`{interface: ${word}, $patch: delete}`),
  operation('add', `/machine/env/${word}`, word),
  operation('add', '/machine/certSANs/0', word),
  operation('add', `${NICS}/0`, { interface: word, mtu: 0 }),
  operation('add', `${NICS}/-`, { interface: word }),
  operation('replace', `${NICS}/0/interface`, word),
  operation('remove', `${NICS}/0`),
]);

test('patches that edit drafts in place yield what a new patcher for each form of patch does', () => {
  /** Each run of patches of one form starts from a copy, and so decodes or encodes everything. */
  const fromCopies = (patches) => {
    let patcher = new Patcher(BASE, LIBRARY);
    patches.forEach((text, index) => {
      if (text[0] !== patches[index - 1]?.[0]) patcher = new Patcher(structuredClone(patcher.config), LIBRARY);
      patcher.apply(readPatch(text, LIBRARY));
    });
    return patcher.config;
  };
  let applied = 0;
  const property = fc.property(fc.array(fc.constantFrom(...PATCHES), { minLength: 30, maxLength: 40 }), (tried) => {
    const patches = [];
    for (const patch of tried) if (!failureOf(() => fromCopies([...patches, patch]))) patches.push(patch);
    expect(JSON.stringify(patched(BASE, patches))).toBe(JSON.stringify(fromCopies(patches)));
    applied += patches.length;
  });
  fc.assert(property, { numRuns: 30, seed: SEED });
  expect(applied).toBeGreaterThan(500);
});

test('a merge and a deletion find the first such item, whatever was done to the list before', () => {
  const [{ machine: result }] = patched(BASE, [
    interfaces('{interface: e, mtu: 1}, {interface: f, mtu: 2}, {interface: g, mtu: 3}'),
    interfaces('{interface: e, $patch: delete}'),
    operation('add', `${NICS}/0`, { interface: 'g', mtu: 4 }),
    operation('replace', `${NICS}/1/interface`, 'h'),
    interfaces('{interface: g, dhcp: true}, {interface: h, dhcp: true}, {interface: f}, {interface: e}'),
    interfaces('{interface: g, $patch: delete}'),
  ]);
  expect(result.network.interfaces).toEqual([
    { interface: 'h', mtu: 2, dhcp: true },
    { interface: 'g', mtu: 3 },
    { interface: 'f' },
    { interface: 'e' },
  ]);
});

test('of two faults that JSON patches leave, the first in the document is reported', () => {
  const patches = [
    machine('token: a'),
    operation('add', '/machine/type', 'worker'),
    machine('token: b'),
    operation('add', '/cluster/typo', 1),
    operation('add', '/machine/typo', 1),
    machine('token: c'),
  ];
  expect(failureOf(() => patched(BASE, patches)).message).toMatch(/^machine\.typo /);
});
