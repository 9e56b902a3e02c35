import fc from 'fast-check';
import { equal } from '../../../src/base/json.js';
import { digestOf } from '../../../src/naming/digest.js';
import { apply, configMap, grant, job, mounting, RIGHTS, runScript } from '../../support/jobs.js';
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
const nameOf = (more) => attempt(restyled(poolOf(more), [0]), { hashLength: 32 }).templates[0].name;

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

test('the heredoc reader agrees with a real shell on any mix of escapes', () => {
  const pieces = [
    'a',
    ' ',
    '\t',
    '\\\\',
    '\\$',
    '\\`',
    '\\n',
    '\\"',
    '"',
    "'",
    '$ ',
    '${A}',
    '$B-',
    '\\\n',
    '\\\n\t',
    '\n\t          x',
    '#',
    '\\${A}',
    'é',
  ];
  const env = { A: 'x\\$y`z`', B: '$A "q"' };
  const body = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((chosen) => chosen.join(''));
  fc.assert(
    fc.property(body, fc.constantFrom('<<EOF', '<<-EOF', "<<-'EOF'"), (text, opener) => {
      const script = apply(`${template()}      note: |\n        x${text}x\n`, opener);
      const input = stream(configMap({ 'run.sh': script }), job('', { env, ...mounting() }), deployment(), RIGHTS);
      const asDocument = attempt(runScript(script, env).applied);
      const result = attempt(input);
      expect(result.templates[0]?.digest).toBe(asDocument.templates[0]?.digest);
      if (!result.text) return;
      const [applied] = objectsOf(runScript(objectsOf(result.text)[0].data['run.sh'], env).applied);
      expect([applied.metadata.name, digestOf(applied.spec)]).toEqual([
        result.templates[0].name,
        result.templates[0].digest,
      ]);
    }),
    runs(150),
  );
});
