import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { whenInterrupted } from './signals.js';

/** Lends a private folder that holds `files`, which may be secret, and removes it whatever happens. */
export async function withScratch<Result>(
  files: Record<string, string | Buffer>,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'talos-hash-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content, { mode: 0o600 });
    }
    return await whenInterrupted(remove, () => use(folder));
  } finally {
    remove();
  }
}
