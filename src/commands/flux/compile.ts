import { compileEntry, type Entry } from '../../gitops/flux/entry.js';
import { duplicateObjects } from '../../gitops/flux/duplicate-objects.js';
import type { HelmRelease } from '../../gitops/flux/release.js';
import { controllerView, everything, type Rendering, type View } from '../../gitops/flux/view.js';
import type { HelmQuirks } from '../../render/helm-versions.js';
import { keyOf } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import type { Kustomize } from '../../system/kustomize.js';
import { runRender, withProblems, type GivenOptions, type RenderResult } from '../../render/render.js';
import { asKustomizeReads } from '../../lib/yaml/kustomize.js';
import { flowText } from '../../lib/yaml/write.js';
import { postRender } from '../../gitops/flux/controller.js';

/** One HelmRelease, and how its controller will render it. */
export interface Reconciliation {
  helmRelease: HelmRelease;
  controllerHelm: HelmQuirks;
  options: GivenOptions;
}

export interface Compiled {
  view: View;
  outcome: RenderResult;
  /** Missing when the render is refused. */
  entry?: Entry;
  /** The entry as talos-hash 0.1.0 wrote it, with guards that hold for one Helm's last newlines only. */
  oldEntry?: () => Entry;
}

/** Names by what Kubernetes would read, so that names match Helm's, and guards on what kustomize will read. */
export async function compile(
  rendering: Rendering,
  { helmRelease, controllerHelm, options }: Reconciliation,
  kustomize: Kustomize,
): Promise<Compiled> {
  const { strategy, entryIndex } = helmRelease;
  const view = controllerView(rendering, controllerHelm, strategy);
  const stream = Stream.of(view.text, options.namespace);
  const resources = everything(stream);
  const clashes = duplicateObjects(resources, strategy);
  if (clashes.length > 0) return { view, outcome: withProblems(runRender(view.text, options), clashes) };

  const throughEarlier = (text: string): Promise<string> => postRender(text, helmRelease, kustomize, entryIndex);
  const asJson = resources.map(({ value }) => `---\n${flowText(value)}\n`).join('');
  const usesKustomize = entryIndex > 0 && stream.unreadable.length === 0;
  const outcome = runRender(usesKustomize ? await throughEarlier(asJson) : view.text, options);
  const { renaming, report } = outcome;
  if (!renaming || !report.ok) return { view, outcome };

  const handedOver = Stream.of(asKustomizeReads(await throughEarlier(view.text)), options.namespace);
  const seen = new Map(everything(handedOver).map((resource) => [keyOf(resource), resource.value]));
  const seenOf = (resource: Resource): Resource['value'] => seen.get(keyOf(resource)) ?? resource.value;
  return {
    view,
    outcome,
    entry: compileEntry(renaming, { seenOf, strategy, endsDocument: view.endsDocument }),
    oldEntry: () => compileEntry(renaming, { seenOf, strategy, endsDocument: () => false }),
  };
}
