import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT, run, scratch, succeed } from './programs.js';

/** npm has to reach its registry, but seldom asks: `npm ci` filled its cache. */
export const NPM_ENV = {
  NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

/** Keeps git away from the user's own settings. */
export const gitEnv = () => ({
  GIT_CONFIG_GLOBAL: join(scratch({ config: '[user]\nname = test\nemail = test@example.com\n' }), 'config'),
});

/** A fresh git repository of our sources, with nothing built, so that no test rebuilds the dist/ that others run. */
export function checkout(folder = 'talos-hash') {
  const cwd = join(scratch(), folder);
  cpSync(ROOT, cwd, {
    recursive: true,
    filter: (path) => !/\/(node_modules|dist|test\/(?!fixtures)[^/]+|\.dist-\w+|\.git)$/.test(path.slice(ROOT.length)),
  });
  const env = gitEnv();
  const commit = () => succeed(run('sh', ['-c', 'git add . && git commit --message=change'], { cwd, env }));
  succeed(run('git', ['init'], { cwd, env }));
  commit();
  return { path: cwd, commit };
}

/**
 * Variables under which npm is a script that logs its arguments to `log`, and "builds" by copying our dist/. A real
 * install costs half a minute: readme.test.ts makes one, and the long mode makes them all.
 */
export function standInNpm() {
  const bin = scratch({ log: '' });
  const log = join(bin, 'log');
  const script = '#!/bin/sh\necho "$*" >>"$NPM_LOG"\n[ "$1" != run ] || cp -R "$BUILT" .\n';
  writeFileSync(join(bin, 'npm'), script, { mode: 0o755 });
  const env = { PATH: bin + delimiter + process.env.PATH, NPM_LOG: log, BUILT: join(ROOT, 'dist') };
  return { env, calls: () => readFileSync(log, 'utf8').split('\n').slice(0, -1) };
}
