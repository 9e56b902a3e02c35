import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, parse, resolve, sep } from 'node:path';
import { attempt } from './files.js';
import { whenInterrupted } from './signals.js';

type FileContents = Record<string, string | Buffer>;

async function withFolderIn<Result>(
  parent: string,
  what: string,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = attempt(what, () => mkdtempSync(join(parent, 'talos-hash-')));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    return await whenInterrupted(remove, () => use(folder));
  } finally {
    remove();
  }
}

/**
 * Calls `use` with the absolute path of a new folder in TMPDIR that holds `files`. They may be secret, so only this
 * user can enter the folder, and it is removed even after an error or Ctrl-C.
 */
export function withScratch<Result>(files: FileContents, use: (folder: string) => Promise<Result>): Promise<Result> {
  const what = `write to the temporary folder ${tmpdir()} (set TMPDIR to choose another)`;
  return withFolderIn(resolve(tmpdir()), what, (folder) => {
    for (const [name, content] of Object.entries(files)) {
      attempt(what, () => {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), content, { mode: 0o600 });
      });
    }
    return use(folder);
  });
}

/** A socket's path has at most 103 bytes on macOS. This leaves room for a short name inside the folder. */
const LONGEST_PLAIN_PATH = 90;

function isPlain(path: string): boolean {
  const names = path.slice(parse(path).root.length).split(sep);
  return path.length <= LONGEST_PLAIN_PATH && names.every((name) => /^[\w .+@~-]+$/.test(name));
}

/**
 * `withScratch` for a path that must be short and free of special characters: that of a socket, or one in KUBECONFIG,
 * HELM_PLUGINS or `--values`, which are split at colons or commas. If TMPDIR is not like that, `use` gets a link from
 * a private folder in /tmp. The files themselves stay in TMPDIR.
 */
export function withPlainScratch<Result>(
  files: FileContents,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  return withScratch(files, (folder) => {
    if (isPlain(folder)) return use(folder);
    const what = 'make a link in /tmp, as is needed when TMPDIR is long or has special characters';
    return withFolderIn('/tmp', what, (parent) => {
      const link = join(parent, 'scratch');
      attempt(what, () => symlinkSync(folder, link));
      return use(link);
    });
  });
}
