import { recordsAt, textOf, type Found } from '../validation/lookup.js';
import { TALOS_MACHINED, type Rule } from '../validation/rule.js';

export const fileMustExist: Rule = {
  id: 'file-must-exist',
  code: 'node-cannot-start',
  meaning:
    'An entry of `machine.files` overwrites or appends to a file under /var, which a new machine is unlikely to have. The boot stops.',
  fix: 'use op: create.',
  source: `${TALOS_MACHINED}/runtime/v1alpha1/v1alpha1_sequencer_tasks.go`,
  find({ legacy }) {
    const created = new Set<Found>();
    return recordsAt(legacy, 'machine.files').map(({ where, value: { op, path } }) => {
      if (op === 'create') created.add(path);
      const isMissing =
        (op === 'overwrite' || op === 'append') && textOf(path)?.startsWith('/var/') && !created.has(path);
      return isMissing && { says: `changes a file under /var that nothing creates, at ${where}`, isDoubtful: true };
    });
  },
  examples: {
    fails: ['machine: {files: [{path: /var/a, op: overwrite, permissions: 0o644, content: a}]}'],
    passes: [
      'machine: {files: [{path: /var/a, op: create, permissions: 0o644, content: a},{path: /var/a, op: append, permissions: 0o644, content: a}]}',
    ],
  },
};
