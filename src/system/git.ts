import { join } from 'node:path';

import { runProgram } from './program.js';
import { withScratch } from './scratch.js';

export interface Git {
  /** Lends a folder that holds one revision of a repository. */
  withCheckout<Result>(url: string, revision: string, use: (folder: string) => Promise<Result>): Promise<Result>;
}

export const git: Git = {
  withCheckout: (url, revision, use) =>
    withScratch({}, async (folder) => {
      // In a Git hook, these variables name the user's own repository.
      const store = join(folder, '.git');
      const env = {
        GIT_DIR: store,
        GIT_WORK_TREE: folder,
        GIT_INDEX_FILE: join(store, 'index'),
        GIT_TERMINAL_PROMPT: '0',
      };
      const steps = [['init'], ['fetch', '--depth=1', '--', url, revision], ['checkout', 'FETCH_HEAD']];
      for (const [verb = '', ...args] of steps)
        await runProgram('git', ['-C', folder, verb, '--quiet', ...args], `git ${verb} of ${revision}`, { env });
      return use(folder);
    }),
};
