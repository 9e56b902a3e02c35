// Whatever the fast reader accepts, it must read, and have edited, exactly as the full one does.
import fc from 'fast-check';
import { isObject, setIn, walk } from '../../../../src/lib/json.js';
import { KUBERNETES, TALOS } from '../../../../src/lib/yaml/dialects.js';
import { YamlDocument } from '../../../../src/lib/yaml/document.js';
import { splicesForSkimmed } from '../../../../src/lib/yaml/excerpts.js';
import { REMOVED, splicesFor } from '../../../../src/lib/yaml/rewrite.js';
import { skim } from '../../../../src/lib/yaml/skim.js';
import { applySplices } from '../../../../src/lib/yaml/splice.js';
import { splitDocuments } from '../../../../src/lib/yaml/split.js';
import { JOB_POOL } from '../../../support/jobs.js';
import { runs } from '../../../support/runs.js';
import { deployment, template } from '../../../support/streams.js';
import { mutated } from '../../../support/styles.js';

/** As text, so that the order of keys counts too. */
const shown = ({ value, blocks, emptyInFlow, finalScalar }) =>
  JSON.stringify([value, blocks, emptyInFlow, finalScalar], (_, each) =>
    typeof each === 'bigint' || typeof each === 'number' ? `${typeof each} ${each}` : each,
  );

function agrees(text, dialect) {
  const skimmed = skim(text, dialect);
  if (skimmed) expect(shown(skimmed)).toBe(shown(new YamlDocument(text, dialect)));
  return skimmed !== undefined;
}

const EVERYDAY = [
  'a: b\nc:\n  d: [1, "e", 1.10, yes, 0644, ~]\n  f: {g: h}\n',
  "---\n# c\na:\n- b: |\n    x\n\n     y\n  c: 'd''e'\n- - e\n  - f\n",
  'a:\n  b: |-\n    x\n# c\n',
  '{"a": [1, {"b": "c\\n\\u00e9"}],\n "d": 9007199254740993}\n',
  '- a\n-\n- b:\n  c: "d" # e\n',
  'a: [\n  b,\n  c\n ]\nd: |+\n  e\n\n',
  'a:\n  - b: [c]\n    d:\n    - "e": f\n      g:\n    # h\n    -   i: |\n          j\n  - k:\n    - l\nm:\n-\n  r: o\n- p: q\n',
  'a:\n  "d"\ne:\n  |\n  f\n',
  '  a: # c\n    b:\n      c: d\n      # e\n\n    # f\n    "g": []\n    h:\n  # i\n  2j:\n  - k: l\n  m: n',
];

describe.each([
  ['Kubernetes', KUBERNETES],
  ['Talos', TALOS],
])('as %s reads it', (_, dialect) => {
  test('everyday YAML is skimmed', () => {
    const texts = [...EVERYDAY, template(), deployment(), ...splitDocuments(JOB_POOL).map(({ text }) => text)];
    expect(texts.filter((text) => !agrees(text, dialect))).toEqual([]);
  });

  test('so is damaged YAML, or it is left to the full reader', () => {
    const fragments = [
      ...'a|k: |b:|\n|\n\n|\n  |\n    | |- |-|\n- |-\n|[|]|{|}|, |:|"|\'|"x"|""|#| #c|\n# c\n|>|\\|1|~|? '.split('|'),
      ...['|', '|\n  t\n', '|2\n', '\\n', '\\x41', '\\U0001F600', '\\ud800', '@', '`', '%', '!', '&a ', '*a', '<<'],
      ...['---', '...', '\t', '\r', '\u00a0', '\u0085', '\u2028', '\uFEFF', '😀', '"x"- ', '[a]- ', '{a: b}c: '],
    ];
    const settings = runs(2000);
    let compared = 0;
    fc.assert(
      fc.property(mutated(fc.constantFrom(...EVERYDAY), fragments, /^|$|(?<=[:,-] )/gm), (stream) => {
        for (const { text } of splitDocuments(stream)) compared += Number(agrees(text, dialect));
      }),
      settings,
    );
    expect(compared).toBeGreaterThan(settings.numRuns / 10);
  });
});

test('an edit that is located in excerpts gives the text that one in the whole document gives', () => {
  const texts = mutated(fc.constantFrom(...EVERYDAY, template(), deployment()), ['\n', '# c\n', ' # c', ' '], /^|$/gm);
  const values = ['new', 'a: b', 'two\nlines\n', 'cut\nshort', '', 1, null, [], ['a'], {}, { k: { l: 'm' } }, REMOVED];
  const change = fc.tuple(fc.nat(999), fc.boolean(), fc.constantFrom(...values));
  const settings = runs(600);
  let compared = 0;
  fc.assert(
    fc.property(texts, fc.array(fc.noBias(change), { minLength: 1, maxLength: 3 }), (text, changes) => {
      const skimmed = skim(text, KUBERNETES);
      if (!skimmed) return;
      const wanted = changes.reduce((root, [choice, isAdded, value]) => {
        const places = [];
        walk(root, (each, path) => {
          if (each === REMOVED || path.includes('talos-hash/removed')) return;
          const next = Array.isArray(each) ? each.length : isObject(each) ? 'added' : undefined;
          places.push(isAdded && next !== undefined && value !== REMOVED ? [...path, next] : [...path]);
        });
        return places.length > 0 ? setIn(root, places[choice % places.length], value) : root;
      }, skimmed.value);
      expect(applySplices(text, splicesForSkimmed(text, skimmed, wanted))).toBe(
        applySplices(text, splicesFor(new YamlDocument(text), wanted)),
      );
      compared++;
    }),
    settings,
  );
  expect(compared).toBeGreaterThan(settings.numRuns / 10);
});

test.each([
  // The libraries are known to differ on these.
  ' ---\n- a\n',
  'a:\n- "b"c: d\n',
  'a:\n\n# c\n  b\nc: d\n',
  // These need what only the full reader does.
  'a: &x 1\nb: *x\n',
  'a: !!str 1\n',
  '<<: {a: 1}\n',
  'a: 1\na: 2\n',
  '__proto__: {a: 1}\n',
  'yes: 1\n',
  'a: {b: }\n',
  'a: |\n  b',
  `${'['.repeat(300)}${']'.repeat(300)}`,
  'a: "b\n',
  '# only a comment\n',
])('%j is left to the full reader', (text) => expect(skim(text, KUBERNETES)).toBeUndefined());
