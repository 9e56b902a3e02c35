import { groupBy, lazy } from '../lib/collections.js';
import { samePath, stringAt, stringsIn } from '../lib/json.js';
import { withoutFinalNewlines } from '../lib/text.js';
import { isClusterApiGroup } from '../lib/kube/groups.js';
import { gainsBlankLines, isAlteredByReprint, type HelmQuirks } from '../render/helm-versions.js';
import type { Place } from '../lib/kube/resource.js';
import type { FindResource } from '../lib/kube/lookup.js';
import { isConfigText } from '../naming/newlines.js';
import { Draft } from '../render/draft.js';
import type { Renaming } from '../render/renaming.js';

// Helm 4 prints a stream again before and after a post-renderer, and some block scalars do not survive that. A control
// plane is replaced for the least change of its config, so `upgrade` puts those strings back and quotes them.

/** A string of a Cluster API spec that Helm may have altered, or would alter. */
export interface FragileText extends Place {
  text: string;
  /** What it has to be, where the cluster or this Helm's ways leave no doubt. */
  settled: string | undefined;
}

const withoutBlankLines = (text: string): string => withoutFinalNewlines(text).replace(/\n+/g, '\n');

export function fragileTexts(renaming: Renaming, findLive: FindResource, helm: HelmQuirks): FragileText[] {
  const templates = new Map(renaming.templates.map((template) => [template.resource, template]));
  return renaming.resources
    .filter(({ group, host }) => isClusterApiGroup(group) && !host)
    .flatMap((resource) => {
      const template = templates.get(resource);
      const running = lazy(() => stringsIn(findLive(template ?? resource)?.value.spec ?? null));
      return resource.blocks.flatMap((block): FragileText[] => {
        const { path, value: text } = block;
        const isFinal = samePath(path, resource.finalScalar) && !(template?.managed && isConfigText(resource, path));
        if (path[0] !== 'spec' || !(isFinal || isAlteredByReprint(block))) return [];
        // The live text may have lost its newline in an earlier upgrade, and must not change for getting it back.
        const live =
          running().find((each) => each === text) ??
          running().find((each) => isFinal && withoutFinalNewlines(each) === withoutFinalNewlines(text));
        const mayBeAltered =
          (helm.reprints && gainsBlankLines(block)) || (helm.dropsFinalNewline && isFinal && !text.endsWith('\n'));
        return [{ resource, path, text, settled: live ?? (mayBeAltered ? undefined : text) }];
      });
    });
}

/** `untouched` is the same chart as Helm renders it with no post-renderer. It is needed for the texts that are not settled. */
export function restoreTexts(draft: Draft, texts: readonly FragileText[], untouched: FindResource): void {
  for (const [resource, own] of groupBy(texts, (each) => each.resource)) {
    for (const { path, text, settled } of own) {
      const written = stringAt(untouched(resource)?.value, ...path) ?? text;
      // Any other difference is the work of the user's own post-renderer.
      draft.set(resource, path, settled ?? (withoutBlankLines(written) === withoutBlankLines(text) ? written : text));
    }
    draft.requote(
      resource,
      own.map(({ path }) => path),
    );
  }
}
