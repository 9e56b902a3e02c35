import type { Pin } from '../../config/pins.js';
import { nameOf, type ResourceName } from '../../lib/findings/finding.js';
import { indexOf } from '../../lib/kube/lookup.js';
import type { Resource } from '../../lib/kube/resource.js';
import { runsUnderHashedName, TemplateComparer } from '../../release/adoption.js';
import { causeOf } from '../../release/effects/fields.js';
import type { Plan } from '../../release/plan.js';
import type { Cause } from '../../release/results.js';
import type { ReleaseState } from '../../release/state.js';
import type { LivePin, Renaming } from '../../render/renaming.js';

/** What `adopt` has found for one rendered template. */
export interface Adoption extends ResourceName {
  /** `absent`: nothing runs under the chart's own name. `hashed`: its hashed name is in use already. */
  verdict: 'pinned' | 'differs' | 'absent' | 'hashed';
  /** From the live spec to the rendered one. */
  causes: Cause[];
  pin?: Pin;
}

/** As the config file holds it. */
function storedPin({ kind, namespace, liveName: name, digest, newlines = {} }: LivePin): Pin {
  return { kind, namespace, name, digest, ...(Object.keys(newlines).length > 0 && { newlines }) };
}

/** Says of each template why the plan has adopted it or not. `renaming` is made with no pins. */
export function explainAdoptions(
  renaming: Renaming,
  { adopted }: Plan,
  state: ReleaseState,
): { adoption: Adoption; live?: Resource }[] {
  const [findLive, isHashed] = [indexOf(state.live), runsUnderHashedName(state.live)];
  const comparer = new TemplateComparer(state);
  const pins = new Map(adopted.map(({ live, pin }) => [live, storedPin(pin)]));
  return renaming.templates
    .filter(({ managed }) => managed)
    .map((template) => {
      const named = { ...nameOf(template.resource), name: template.sourceName, causes: [] };
      if (isHashed(template)) return { adoption: { ...named, verdict: 'hashed' } };
      const live = findLive({ ...template, name: template.sourceName });
      if (!live) return { adoption: { ...named, verdict: 'absent' } };
      const pin = pins.get(live);
      if (pin) return { adoption: { ...named, verdict: 'pinned', pin }, live };
      const causes = (comparer.changes(template, live) ?? []).map((change) => causeOf(change));
      return { adoption: { ...named, verdict: 'differs', causes }, live };
    });
}
