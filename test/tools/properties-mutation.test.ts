import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { digestOf } from '../../src/naming/digest.js';
import { runRender } from '../../src/rename/render.js';
import { splitDocuments } from '../../src/yaml/split.js';
import { readConfigText } from '../../src/talos/text.js';
import { configMap, job, JOB_POOL, mounting, RIGHTS } from '../support/jobs.js';
import { run, scratch, succeed } from '../support/programs.js';
import { runs } from '../support/runs.js';
import { attempt, deployment, GROUP, objectsOf, stream, template } from '../support/streams.js';
import { mutated, restyled, style } from '../support/styles.js';

/** Counts the runs that got as far as the comparison, so that a fuzzer cannot pass by never reaching it. */
function fuzz(inputs, quick, compare) {
  let compared = 0;
  const settings = runs(quick);
  fc.assert(
    fc.property(inputs, (input) => void (compared += Number(compare(input)))),
    settings,
  );
  expect(compared).toBeGreaterThan(settings.numRuns / 20);
}

describe('a damaged stream', () => {
  const pool = stream(template({ spec: 'strategicPatches:\n- |\n  debug: true\n' }), deployment());
  const MARKS = ['---\n', '--- ', '...\n', '... # c\n', '----\n', '%YAML 1.1\n', '# c\n', '\n', '\r\n', ' ', '\t'];
  const streams = mutated(
    fc.oneof(
      fc.constantFrom(pool, JOB_POOL),
      style.map((choices) => restyled(objectsOf(pool), choices)),
    ),
    [...MARKS, '\r', '\uFEFF', '"', "'", '|\n', '[', '}', ': ', '- ', '&a ', '*a ', '<<: ', '? ', '\\', '!!binary '],
  );

  /** Each document as the `yaml` package reads it, or undefined if it refuses one or finds a bare text. */
  function parsed(text) {
    const documents = parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'silent' });
    if (documents.some(({ errors, contents }) => errors.length > 0 || contents?.value)) return undefined;
    return documents
      .map(({ contents }) => contents && text.slice(...contents.range.slice(0, 2)).trim())
      .filter(Boolean);
  }

  test('is split where the YAML parser splits it', () => {
    fuzz(streams, 600, (text) => {
      const pieces = splitDocuments(text).map((piece) => piece.text);
      expect(pieces.join('')).toBe(text);
      // That parser knows no lone CR and no later byte order mark, keeps tags across documents, and can lose one after "?".
      const whole = /\r(?!\n)|\uFEFF|!!binary|\? /.test(text) ? undefined : parsed(text);
      if (!whole) return false;
      const apart = pieces.map(parsed);
      expect(apart.filter((documents) => documents?.length > 1)).toEqual([]);
      expect(apart.flat()).toEqual(whole);
      return true;
    });
  });

  test('is refused with a reason, or comes out in agreement', () => {
    fuzz(streams, 400, (input) => {
      const { text, codes } = attempt(input);
      expect(codes).not.toContain('output-mismatch');
      if (text === undefined) {
        expect(codes).not.toEqual([]);
        return false;
      }
      expect(attempt(text).text).toBe(text);
      // A render passes over documents that cannot concern it, broken or not. This reads them all.
      const objects = readConfigText(text);
      if (!Array.isArray(objects)) return false;
      expect(attempt(text, { asIs: true, lean: false }).ok).toBe(true);
      const items = objects.flatMap((object) => (object.kind && object.items) || [object]);
      const isOurs = (object) => object?.kind === 'TalosConfigTemplate' && object.apiVersion === `${GROUP}/v1alpha3`;
      const names = items.filter(isOurs).map(({ metadata }) => metadata.name);
      const references = items.map((object) => object?.spec?.template?.spec?.bootstrap?.configRef).filter(isOurs);
      expect([...names, ...references.map(({ name }) => name)]).not.toContain('w');
      return true;
    });
  });
});

test('a damaged script is refused, or a real shell applies the template that was hashed', () => {
  // The scripts find no program but these, and no fragment can redirect output.
  const PATH = scratch();
  for (const name of ['cat', 'sh', 'bash'])
    symlinkSync(succeed(run('sh', ['-c', `command -v ${name}`])).trim(), join(PATH, name));
  const env = { A: 'x\\$y`z`', POOL: 'w' };
  const body = template({ name: '${POOL}', spec: 'note: |\n  $A ${B} \\$C \\\\ "q"\n' });
  const scripts = mutated(
    fc.constantFrom(
      `B=b\ncat <<EOF | kubectl apply -f -\n${body}EOF\n`,
      `B="b $A"\nsend() {\n\tkubectl apply -f - <<-EOF\n${body.replace(/^(?=.)/gm, '\t')}\tEOF\n}\nsend\n`,
      `kubectl apply -f - <<'EOF'\n${body.replace('${POOL}', 'w')}EOF\n`,
    ),
    ['\\', '\\\n', '$', '$A', '${B}', '`', '"', "'", '\t', ' ', '\n', '#', 'EOF\n', 'B=c\n', '-', '}', '(', ';'],
  );
  fuzz(scripts, 300, (script) => {
    const input = stream(configMap({ 'run.sh': script }), job('', { env, ...mounting() }), deployment(), RIGHTS);
    const { text, templates, codes } = attempt(input);
    expect(codes).not.toContain('output-mismatch');
    if (text === undefined) return false;
    const edited = objectsOf(text)[0].data['run.sh'];
    const [{ status, stdout }, bash] = ['sh', 'bash'].map((shell) =>
      run(shell, ['-ec', `kubectl() { cat; }\n${edited}`], { env: { ...env, PATH }, input: '' }),
    );
    // dash and Bash differ on a line that is joined before its first word, or inside the delimiter.
    if (stdout !== bash.stdout) return false;
    // A value that only the running script knows is hashed as a placeholder.
    const isKnown = runRender(input, {}).plan.templates.every(
      ({ resource }) => !JSON.stringify(resource.value).includes('\\u0000'),
    );
    if (status !== 0 || stdout === '' || !isKnown) return false;
    const [applied] = objectsOf(stdout);
    expect([applied.metadata.name, digestOf(applied.spec)]).toEqual([templates[0].name, templates[0].digest]);
    return true;
  });
});
