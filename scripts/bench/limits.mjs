// Time and peak memory on inputs that are past a limit. Arguments choose inputs by name.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FOLDER, measure } from './measure.mjs';

const MIB = 2 ** 20;

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
const template = (rest = '') => `apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: w}
spec: {template: {spec: {generateType: worker, talosVersion: v1.11, ${rest}}}}
`;
const patch = (text) => template(`strategicPatches: [${JSON.stringify(text)}]`);
const apply = (rest) => `kubectl apply -f - <<EOF\n${template(rest)}EOF\n`;
const job = (script) =>
  JSON.stringify({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'j' },
    spec: { template: { spec: { containers: [{ name: 'c', command: ['sh', '-c', script] }] } } },
  });
const chain = (count) =>
  job(
    `${lines(count, (n) => `f${n}() { X=$X${n}; kubectl get $X; f${n + 1}; }`)}f${count}() {\n${apply('a: $X')}}\nf0\n`,
  );
const nested = '['.repeat(100_000) + ']'.repeat(100_000);
const tokens = `[${'a,'.repeat(2_000_000)}]`;
const aliases = `{a0: &a0 x, ${lines(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}],`).replaceAll('\n', ' ')}}`;

const PAST = {
  input: () => Buffer.alloc(200 * MIB, '# x\n'),
  document: () => template(`a: ${'x'.repeat(120 * MIB)}`),
  'document-lone-cr': () => template() + '\r'.repeat(120 * MIB),
  'document-utf16': () => Buffer.from(`\uFEFF${template(`a: ${'x'.repeat(60 * MIB)}`)}`, 'utf16le'),
  'document-wide': () => template(`a: \u20ac${'x'.repeat(120 * MIB)}`),
  parsed: () => `---\n${template(`a: ${'x'.repeat(MIB)}`)}`.repeat(100),
  documents: () => '---\n'.repeat(30 * MIB),
  tokens: () => template(`a: ${tokens}`),
  depth: () => template(`a: ${nested}`),
  aliases: () => template(`a: ${aliases}`),
  'heredoc-tokens': () => job(apply(`a: ${tokens}`)),
  'heredoc-depth': () => job(apply(`a: ${nested}`)),
  'heredoc-aliases': () => job(apply(`a: ${aliases}`)),
  'patch-tokens': () => patch(`machine: ${tokens}`),
  'patch-depth': () => patch(`machine: ${nested}`),
  'patch-aliases': () => patch(`machine: ${aliases}`),
  'json-patch-depth': () => patch(`[{"op": "add", "path": "/machine/a", "value": ${nested}}]`),
  'script-size': () => job('a;'.repeat(4 * MIB) + apply()),
  'script-nodes': () => job('a;'.repeat(0.12 * MIB) + apply()),
  'script-depth': () => job(`${'$('.repeat(20_000)}a${')'.repeat(20_000)}\n${apply()}`),
  'script-functions': () => chain(1000),
  'script-expansion': () =>
    job(`A0=x\n${lines(19, (n) => `A${n + 1}=$A${n}$A${n}`)}${apply(`a: ${'$A19'.repeat(900)}`)}`),
  'script-variables': () => job(`A0=x\n${lines(5000, (n) => `A${n + 1}=$A${n}`)}${apply('a: $A5000')}`),
  'script-writes': () => job(lines(3000, () => 'kubectl get $X') + lines(3000, (n) => `X=${n}`) + apply()),
  'script-subshells': () => job(lines(2000, (n) => `(X=${n}); kubectl get $X`) + apply()),
};

const asked = process.argv.slice(2);
console.log('| Input | Size | Time | Memory |\n|---|---|---|---|');
for (const [name, make] of Object.entries(PAST)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  const input = Buffer.from(make());
  writeFileSync(join(FOLDER, 'input.yaml'), input);
  const { stderr, ms, mb } = measure('talos-hash');
  if (!stderr.startsWith('error[limit-exceeded]')) throw new Error(`${name} passed no limit: ${stderr}`);
  const verdict = ms <= 2000 && mb <= 512 ? '' : ' (**missed**)';
  console.log(
    `| ${name} | ${Math.ceil(input.length / 1000)} kB | ${ms.toFixed(0)} ms | ${mb.toFixed(0)} MB${verdict} |`,
  );
}
