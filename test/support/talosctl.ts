import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { PROGRAMS, run, scratch, succeed } from './programs.js';

let folder;

/** Runs offline in a folder of its own, which first receives `files`. */
export function talosctl(args, files = {}) {
  folder ??= scratch();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return run(PROGRAMS.talosctl, args, { cwd: folder, env: { HOME: folder, TALOSCONFIG: join(folder, 'talosconfig') } });
}

/** What talosctl printed, read without any code of ours. */
export function documentsOf(text) {
  return parseAllDocuments(text).map((document) => document.toJS());
}

const generated = new Map();
const eras = new Set();

/** The text that the bootstrap provider would generate for Talos 1.`contract`. */
export function talosctlGenerate(type, contract) {
  // Secrets differ in how etcd is encrypted before 1.3. Those of 1.7 and later hold an RSA key, which is slow to make.
  const era = contract < 3 ? 2 : 6;
  if (!eras.has(era))
    succeed(talosctl(['gen', 'secrets', `--talos-version=v1.${era}`, `--output-file=secrets-${era}`]));
  eras.add(era);
  const key = `${type} ${contract}`;
  if (!generated.has(key)) {
    const args = ['gen', 'config', 'demo', 'https://demo.invalid:6443', `--with-secrets=secrets-${era}`, '--output=-'];
    const bare = ['--install-disk=', '--install-image=', '--with-docs=false', '--with-examples=false'];
    generated.set(
      key,
      succeed(talosctl([...args, ...bare, `--output-types=${type}`, `--talos-version=v1.${contract}`])),
    );
  }
  return generated.get(key);
}

/** Each patch is the text of a strategic patch or of a list of operations. */
export function talosctlPatch(config, patches) {
  const files = Object.fromEntries(patches.map((text, index) => [`patch-${index}.yaml`, text]));
  const flags = Object.keys(files).map((name) => `--patch=@${name}`);
  return talosctl(['machineconfig', 'patch', 'config.yaml', ...flags], { ...files, 'config.yaml': config });
}

/** A strategic patch that changes nothing, and so makes Talos parse a config strictly and write it back. */
export const NO_CHANGE = 'debug: null\n';

/** What `talosctl validate` holds against a config, if anything. */
export function talosctlComplaint(config, mode = 'metal') {
  const { status, stderr } = talosctl(['validate', `--mode=${mode}`, '--config=judged.yaml'], {
    'judged.yaml': config,
  });
  return status === 0 ? undefined : stderr;
}

/** The same for a generated config, with talosctl applying the patches too. */
export function talosctlVerdict(type, contract, patches) {
  const { status, stdout, stderr } = talosctlPatch(talosctlGenerate(type, contract), patches);
  return status === 0 ? talosctlComplaint(stdout) : stderr;
}
