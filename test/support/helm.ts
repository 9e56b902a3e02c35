import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EXECUTABLE, isolatedEnv, PROGRAMS, ROOT, run, scratch } from './programs.js';

export const HELMS = ['helm3', 'helm4'];

/** A real Helm with folders of its own, and talos-hash set up as the README says. */
export function helmWithPlugin(version, extraEnv = {}) {
  const env = { ...isolatedEnv(), ...extraEnv };
  const plain = (...args) => run(PROGRAMS[version], args, { env });
  if (version === 'helm4') {
    // What "helm plugin install" leaves, as test/release shows.
    const link = join(env.HELM_DATA_HOME, 'plugins/talos-hash');
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(ROOT, link);
  }
  const postRenderer = ['--post-renderer', version === 'helm4' ? 'talos-hash' : EXECUTABLE];
  return { env, plain, hashed: (...args) => plain(...args, ...postRenderer) };
}

export function chartOf(templates) {
  return scratch({
    'Chart.yaml': 'apiVersion: v2\nname: sample\nversion: 1.0.0\n',
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`templates/${name}`, text])),
  });
}
