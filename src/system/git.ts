import { join } from 'node:path';
import { runProgram } from './program.js';
import { withScratch } from './scratch.js';

export interface Git {
  /** Calls `use` with a temporary checkout of one revision, such as `refs/tags/v1.2.3` or a commit. */
  withCheckout<Result>(url: string, revision: string, use: (folder: string) => Promise<Result>): Promise<Result>;
}

export const git: Git = {
  withCheckout: (url, revision, use) =>
    withScratch({}, async (folder) => {
      // Inside a Git hook, the inherited values of these variables would point at the user's own repository.
      const gitDir = join(folder, '.git');
      const env = {
        GIT_DIR: gitDir,
        GIT_WORK_TREE: folder,
        GIT_INDEX_FILE: join(gitDir, 'index'),
        GIT_TERMINAL_PROMPT: '0',
      };
      const steps = [['init'], ['fetch', '--depth=1', '--', url, revision], ['checkout', 'FETCH_HEAD']];
      for (const [verb = '', ...args] of steps)
        await runProgram('git', ['-C', folder, verb, '--quiet', ...args], `git ${verb} of ${revision}`, { env });
      return use(folder);
    }),
};
