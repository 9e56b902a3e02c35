import { at, recordsAt, textOf } from '../validation/lookup.js';
import { TALOS_MACHINED, type Rule } from '../validation/rule.js';

export const fileOperation: Rule = {
  id: 'file-operation',
  code: 'node-cannot-start',
  meaning: 'An entry of `machine.files` has no `op`, or an unknown one. The boot stops.',
  fix: 'set op to create, overwrite or append.',
  source: `${TALOS_MACHINED}/runtime/v1alpha1/v1alpha1_sequencer_tasks.go`,
  find: ({ legacy }) =>
    recordsAt(legacy, 'machine.files').map(
      ({ where, value }) =>
        !/^(create|overwrite|append)$/.test(textOf(at(value, 'op') ?? '') ?? 'create') && `has no valid op at ${where}`,
    ),
  examples: {
    fails: ['machine: {files: [{path: /var/a, permissions: 0o644, content: a}]}'],
    passes: ['machine: {files: [{path: /etc/hosts, op: append, permissions: 0o644, content: a}]}'],
  },
};
