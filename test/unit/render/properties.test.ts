import fc from 'fast-check';
import { equal } from '../../../src/lib/json.js';
import { digestOf } from '../../../src/naming/digest.js';
import { apply, grant, job, RIGHTS } from '../../support/jobs.js';
import { runs } from '../../support/runs.js';
import {
  attempt,
  configRefs,
  deployment,
  objectsOf,
  ofKind,
  rendered,
  role,
  stream,
  template,
} from '../../support/streams.js';
import { restyled, style } from '../../support/styles.js';

const TRICKY = ['', 'w', 'no', '1.10', '010', '1e3', '~', '<<', '__proto__', 'a: b', '# c', 'a\n', 'a\n\n b', '---'];
const text = fc.oneof(fc.constantFrom(...TRICKY), fc.string(), fc.string({ unit: 'grapheme', maxLength: 4 }));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, false, 0.5),
    fc.integer(),
    text,
    fc.array(tie('json'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('json')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
const patch = fc.constantFrom('debug: true', 'debug: true\n', 'machine:\n  install:\n    disk: /dev/sda\n');
const spec = fc.record({ note: json, strategicPatches: fc.array(patch, { maxLength: 2 }) });

/** A pool, in which everything is called "w". */
function poolOf(more) {
  const bystander = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: w, labels: {pool: w}}\ndata: {kind: w}\n';
  const objects = objectsOf(stream(template(), deployment(), role([grant(['get'], ['w'])], { name: 'w' }), bystander));
  Object.assign(objects[0].spec.template.spec, more);
  return objects;
}

function nameOf(more) {
  const [{ name }] = attempt(restyled(poolOf(more), [0]), { hashLength: 32 }).templates;
  // A template that is refused keeps its name, and any two such would agree.
  expect(name).toMatch(/^w-[0-9a-f]{32}$/);
  return name;
}

test('restyling changes neither a name nor any other value of the output', () => {
  fc.assert(
    fc.property(spec, style, (more, choices) => {
      const [plain, styled] = [[0], choices].map((each) => attempt(restyled(poolOf(more), each)));
      const items = ({ text }) => objectsOf(text).flatMap((object) => object.items ?? object);
      expect(styled.templates[0].name).toBe(plain.templates[0].name);
      expect(equal(items(styled), items(plain))).toBe(true);
      expect(equal(items(styled)[0].spec.template.spec.note, more.note)).toBe(true);
    }),
    runs(300),
  );
});

test('two specs share a name only if they are equal', () => {
  const near = json.chain((value) =>
    fc.tuple(
      fc.constant(value),
      fc.constantFrom([value], { '': value }, JSON.stringify(value), `${JSON.stringify(value)}\n`),
    ),
  );
  fc.assert(
    fc.property(fc.oneof(fc.tuple(json, json), near), ([left, right]) => {
      expect(nameOf({ note: left }) === nameOf({ note: right })).toBe(equal(left, right));
    }),
    runs(200),
  );
});

test('a second pass changes nothing, and the output passes check --as-is', () => {
  const heredoc = fc.constantFrom(stream(job(apply(template({ name: 'h' }))), deployment({ name: 'h' }), RIGHTS), '');
  fc.assert(
    fc.property(spec, heredoc, style, (more, extra, choices) => {
      const { text, templates } = rendered(restyled([...poolOf(more), ...objectsOf(extra)], choices));
      const asIs = attempt(text, { asIs: true });
      expect(asIs.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
      expect(asIs.templates.map(({ name }) => name)).toEqual(templates.map(({ name }) => name));
      const objects = objectsOf(text).flatMap((object) => object.items ?? object);
      const [{ spec: emitted }] = ofKind(objects, 'TalosConfigTemplate');
      expect(configRefs(objects)[0]).toBe(`w-${digestOf(emitted).slice(0, 6)}`);
    }),
    runs(200),
  );
});

test('bytes outside the edits are untouched', () => {
  fc.assert(
    fc.property(json, style, (note, choices) => {
      const input = restyled(poolOf({ note }), choices);
      // An alias of an edited value has to be written out, and a name is written anew without its escapes.
      fc.pre(!/\*a\d/.test(input) && !input.includes('"\\U00000077"'));
      const { text, templates } = attempt(input);
      const [{ name, digest }] = templates;
      const marks = {
        annotations: {
          'talos-hash/source-name': 'w',
          'talos-hash/digest': `v1:${digest}`,
          'helm.sh/resource-policy': 'keep',
        },
        labels: { 'talos-hash/managed': 'true' },
      };
      const [before, after] = [input, text.replaceAll(name, 'w')];
      let head = 0;
      while (head < before.length && before[head] === after[head]) head++;
      const inserted = after.slice(head, head + after.length - before.length);
      expect(after.slice(head + inserted.length)).toBe(before.slice(head));
      // The common start may reach into the insertion, so only its letters are compared.
      const letters = (some) => [...some.replace(/\W/g, '')].sort().join('');
      expect(letters(inserted)).toBe(letters(JSON.stringify(marks)));
    }),
    runs(200),
  );
});
