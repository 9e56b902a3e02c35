// Reads the corpus. README.md describes its format.
const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { parse, parseAllDocuments } = require('yaml');

/** The errors which say that a template cannot be named. Other findings may come and go between releases. */
const REFUSALS = [
  'invalid-config-patch',
  'invalid-template',
  'invalid-yaml',
  'limit-exceeded',
  'output-mismatch',
  'unresolved-template',
];

const filesIn = (folder) => readdirSync(join(__dirname, folder)).map((name) => join(folder, name));
const FILES = [...filesIn('documents'), ...filesIn('scripts')];

function fill(text, parts) {
  return text.replace(/%\{(\w+)(?:\*(\d+))?( json)?\}/g, (_, name, times = '1', json) => {
    if (typeof parts[name] !== 'string') throw new Error(`the corpus has no part "${name}"`);
    const filled = fill(parts[name], parts).repeat(Number(times));
    return json ? JSON.stringify(filled) : filled;
  });
}

/** A file's cases, each with its whole stream as `input`. */
function casesIn(file) {
  const { parts, cases } = parse(readFileSync(join(__dirname, file), 'utf8'));
  return cases.map(({ about, options = {}, gives, ...own }) => ({
    about: about ?? Object.values(own).join(' | '),
    input: fill('%{input}', { ...parts, ...own }),
    options,
    gives,
  }));
}

/** A refused render has no output, but may still have names. */
function outcomeOf({ check, render, RenderError }, input, options) {
  try {
    return render(input, options);
  } catch (error) {
    if (error instanceof RenderError) return check(input, options);
    throw error;
  }
}

/** What a release's library makes of a case, in the form of `gives`. */
function namesFrom(library, { input, options }) {
  const { output, findings, templates } = outcomeOf(library, input, options);
  const refused = REFUSALS.filter((code) => findings.some((finding) => finding.code === code));
  if (refused.length > 0) return refused.map((code) => `refused ${code}`);
  const objects = output && /\bJob\b/.test(input) ? parseAllDocuments(output) : [];
  return [
    ...templates.map(({ name, digest }) => `${name} ${digest}`),
    ...objects.filter((each) => each.get('kind') === 'Job').map((job) => `Job ${job.getIn(['metadata', 'name'])}`),
  ];
}

module.exports = { FILES, casesIn, namesFrom };
