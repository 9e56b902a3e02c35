import { appendFileSync } from 'node:fs';
import { CLONED_FROM, holds, isLeaving, poolOf } from './objects.mjs';

/** Writes one line of JSON when a Machine is `created`, when it first is `ready`, and when it is `deleted`. */
export function journalIn(file) {
  const written = new Map();
  return (store, machine, isGone) => {
    const { namespace, name, uid, ownerReferences } = machine.metadata;
    const ref = machine.spec?.bootstrap?.configRef;
    const set = store.get('MachineSet', namespace, ownerReferences?.[0]?.name);
    const template =
      set?.spec.template.spec.bootstrap?.configRef?.name ??
      store.get(ref?.kind, namespace, ref?.name)?.metadata.annotations?.[CLONED_FROM];
    if (!written.has(uid))
      written.set(uid, {
        events: new Set(),
        about: { namespace, name, pool: poolOf(machine), template, version: machine.spec?.version },
      });
    const { events, about } = written.get(uid);
    const states = { created: true, ready: holds(machine, 'Available'), deleted: isGone || isLeaving(machine) };
    for (const event of Object.keys(states).filter((each) => states[each] && !events.has(each))) {
      events.add(event);
      appendFileSync(file, `${JSON.stringify({ event, ...about, time: Date.now() })}\n`);
    }
  };
}
