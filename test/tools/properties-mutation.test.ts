import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { digestOf } from '../../src/naming/digest.js';
import { runRender } from '../../src/render/render.js';
import { splitDocuments } from '../../src/lib/yaml/split.js';
import { readConfigText } from '../../src/talos/text.js';
import { apply, configMap, job, JOB_POOL, mounting, RIGHTS } from '../support/jobs.js';
import { run, scratch, succeed } from '../support/programs.js';
import { runs } from '../support/runs.js';
import { runScript } from '../support/shell.js';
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
  expect(compared).toBeGreaterThan(settings.numRuns / 10);
}

describe('a damaged stream', () => {
  const pool = stream(template({ spec: 'strategicPatches:\n- |\n  debug: true\n' }), deployment());
  const MARKS = ['---\n', '--- ', '...\n', '... # c\n', '----\n', '%YAML 1.1\n', '# c\n', '\n', '\r\n', ' ', '\t'];
  const SYNTAX = ['"', "'", '|\n', '[', '}', ': ', '- ', '&a ', '*a ', '<<: ', '\\'];
  // The `yaml` package knows no lone CR and no later byte order mark, keeps tags across documents, and can lose one after "?".
  const BEYOND_THE_PARSER = ['\r', '\uFEFF', '!!binary ', '? '];
  const AROUND_MARKERS = /^(?=---|\.\.\.)|(?<=^(?:---|\.\.\.).*\r?\n)|$(?![^])/gm;
  const sound = fc.oneof(
    fc.constantFrom(pool, JOB_POOL),
    style.map((choices) => restyled(objectsOf(pool), choices)),
  );
  // The marks count twice, since they are what a stream is split at.
  const damaged = (texts, ...more) => mutated(texts, [...MARKS, ...MARKS, ...SYNTAX, ...more], AROUND_MARKERS);

  /** Each document as the `yaml` package reads it, or undefined if it refuses one or finds a bare text. */
  function parsed(text) {
    const documents = parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'silent' });
    if (documents.some(({ errors, contents }) => errors.length > 0 || contents?.value)) return undefined;
    return documents
      .map(({ contents }) => contents && text.slice(...contents.range.slice(0, 2)).trim())
      .filter(Boolean);
  }

  test('is split where the YAML parser splits it', () => {
    const streams = fc.oneof(
      { arbitrary: damaged(sound.map((text) => text.replace('\uFEFF', ''))), weight: 4 },
      damaged(sound, ...BEYOND_THE_PARSER),
    );
    fuzz(streams, 600, (text) => {
      const pieces = splitDocuments(text).map((piece) => piece.text);
      expect(pieces.join('')).toBe(text);
      const whole = /\r(?!\n)|\uFEFF|!!binary|\? /.test(text) ? undefined : parsed(text);
      if (!whole) return false;
      const apart = pieces.map(parsed);
      expect(apart.filter((documents) => documents?.length > 1)).toEqual([]);
      expect(apart.flat()).toEqual(whole);
      return true;
    });
  });

  test('is refused with a reason, or comes out in agreement', () => {
    fuzz(damaged(sound, ...BEYOND_THE_PARSER), 400, (input) => {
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
      expect(attempt(text, { asIs: true, outputOnly: false }).ok).toBe(true);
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
    // Anywhere in the note's line, after its indentation.
    /(?<=^\t? {8}\S.*)/gm,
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
    const isKnown = runRender(input, {}).renaming.templates.every(
      ({ resource }) => !JSON.stringify(resource.value).includes('\\u0000'),
    );
    if (status !== 0 || stdout === '' || !isKnown) return false;
    const [applied] = objectsOf(stdout);
    expect([applied.metadata.name, digestOf(applied.spec)]).toEqual([templates[0].name, templates[0].digest]);
    return true;
  });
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
  const opener = fc.constantFrom('<<EOF', '<<-EOF', "<<-'EOF'");
  fuzz(fc.tuple(body, opener), 150, ([text, opener]) => {
    const script = apply(`${template()}      note: |\n        x${text}x\n`, opener);
    const input = stream(configMap({ 'run.sh': script }), job('', { env, ...mounting() }), deployment(), RIGHTS);
    const asDocument = attempt(runScript(script, env).applied);
    const result = attempt(input);
    if (asDocument.templates.length === 0) {
      // What the shell emits is not YAML, so the script has to be refused for that very reason.
      expect(asDocument.codes).toEqual(['invalid-yaml']);
      expect([result.text, result.codes[0]]).toEqual([undefined, 'unresolved-template']);
      return false;
    }
    expect(result.codes).toEqual([]);
    expect(asDocument.templates[0].digest).toMatch(/^[0-9a-f]{64}$/);
    expect(result.templates[0].digest).toBe(asDocument.templates[0].digest);
    const [applied] = objectsOf(runScript(objectsOf(result.text)[0].data['run.sh'], env).applied);
    expect([applied.metadata.name, digestOf(applied.spec)]).toEqual([
      result.templates[0].name,
      result.templates[0].digest,
    ]);
    return true;
  });
});
