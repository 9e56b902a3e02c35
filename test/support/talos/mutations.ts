import fc from 'fast-check';
import { validPatches } from './valid-patches.js';

const ODD_VALUES = [
  ...[null, true, false, 0, -1, 1, 7, 300, 4095, 70000, 2 ** 32, [], {}],
  ...[
    '',
    ' ',
    'a',
    'A b',
    'a_b',
    '-a',
    'a'.repeat(70),
    '${VAR}',
    'none',
    '10',
    '1m',
    '-5s',
    '10 GB',
    '5GiB',
    '150%',
    '10XB',
  ],
  ...[
    '192.0.2.300',
    '192.0.2.1',
    '192.0.2.0/33',
    '192.0.2.0/24,',
    '0.0.0.0',
    '0.0.0.0/0',
    'fd00::1',
    'fd00::/8',
    '192.0.2.1:80',
  ],
  ...[
    'a.example',
    'a.example:80',
    'http://a.example',
    'ftp://a.example/b',
    'https://a.example:99999',
    'https://',
    '9-1',
    'a/b/c',
  ],
];

function placesIn(value, path = []) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[...path, key], ...placesIn(value[key], [...path, key])]);
}

const at = (value, path) => path.reduce((parent, key) => parent[key], value);
const pick = (items, number) => items[number % items.length];

function mistyped(text, number) {
  const cut = number % (text.length + 1);
  const edits = [
    () => text.slice(0, cut) + text.slice(cut + 1),
    () => text.slice(0, cut),
    () => text.toUpperCase(),
    () => text.slice(0, cut) + pick([...' ,:/.-0x'], number >> 6) + text.slice(cut),
  ];
  return pick(edits, number >> 10)();
}

/** One slip: a value lost, swapped for an odd or a foreign one, or mistyped; an item repeated; a key misspelt. */
function mutate(patch, [where, how, what]) {
  const places = placesIn(patch).filter(([key]) => key !== 'apiVersion' && key !== 'kind');
  if (places.length === 0) return;
  const leaves = places.filter((path) => typeof at(patch, path) !== 'object');
  const path = pick(how % 10 < 3 || leaves.length === 0 ? places : leaves, where);
  const [parent, key] = [at(patch, path.slice(0, -1)), path.at(-1)];
  const remove = () => (Array.isArray(parent) ? parent.splice(Number(key), 1) : delete parent[key]);
  const value = parent[key];
  if (how % 10 < 2) remove();
  else if (how % 10 === 2 && Array.isArray(parent)) parent.push(structuredClone(value));
  else if (how % 10 === 2) {
    remove();
    parent[mistyped(key, what)] = value;
  } else if (how % 10 === 3) parent[key] = structuredClone(at(patch, pick(leaves.length > 0 ? leaves : places, what)));
  else if (how % 10 < 7 && typeof value === 'string') parent[key] = mistyped(value, what);
  else parent[key] = structuredClone(pick(ODD_VALUES, what));
}

/** The same for the same seed. They take the valid patches in turn, and some go to the wrong type of machine. */
export function mutatedPatches(seed, count, minor = 12) {
  const valid = validPatches(minor);
  const number = fc.nat(2 ** 20);
  const slips = fc.array(fc.tuple(number, number, number), { minLength: 1, maxLength: 2 });
  return fc
    .sample(fc.tuple(slips, fc.nat(9)), { seed, numRuns: count, unbiased: true })
    .map(([chosen, machine], index) => {
      const { patch, needsControlPlane } = pick(valid, index);
      const mutated = structuredClone(patch);
      for (const slip of machine % 3 === 0 ? chosen : chosen.slice(0, 1)) mutate(mutated, slip);
      return {
        type: machine < (needsControlPlane ? 8 : 4) ? 'controlplane' : 'worker',
        patch: JSON.stringify(mutated),
      };
    });
}
