// Helm 4 prints a stream again before and after a post-renderer, and some block scalars do not survive that. A control
// plane is replaced for the least change of its config, so `upgrade` puts those strings back and quotes them.
import { groupBy, lazy } from '../lib/collections.js';
import type { Finding } from '../lib/findings/finding.js';
import { samePath, stringAt, stringsIn } from '../lib/json.js';
import { CORE_GROUP, isClusterApiGroup } from '../lib/kube/groups.js';
import { indexOf } from '../lib/kube/lookup.js';
import type { Place, Resource } from '../lib/kube/resource.js';
import { Stream } from '../lib/kube/stream.js';
import { countNewlines, withoutFinalNewlines } from '../lib/text.js';
import { splitDocuments } from '../lib/yaml/split.js';
import { isConfigText } from '../naming/newlines.js';
import { buildRenaming } from '../render/build.js';
import { Draft } from '../render/draft.js';
import { gainsBlankLines, isAlteredByReprint, type HelmQuirks } from '../render/helm-versions.js';
import type { RenameOptions, Renaming } from '../render/renaming.js';

/** A string of a Cluster API spec that Helm 4 may have altered, or would alter. */
interface FragileString extends Place {
  text: string;
  /** What it has to be, where the cluster or the Helm version leaves no doubt. */
  original: string | undefined;
}

const withoutBlankLines = (text: string): string => withoutFinalNewlines(text).replace(/\n+/g, '\n');

function fragileStrings(renaming: Renaming, live: readonly Resource[], helm: HelmQuirks | undefined): FragileString[] {
  const findLive = indexOf(live);
  const templates = new Map(renaming.templates.map((template) => [template.resource, template]));
  return renaming.resources
    .filter(({ group, host }) => isClusterApiGroup(group) && !host)
    .flatMap((resource) => {
      const template = templates.get(resource);
      const running = lazy(() => stringsIn(findLive(template ?? resource)?.value.spec ?? null));
      return resource.blocks.flatMap((block): FragileString[] => {
        const { path, value: text } = block;
        const isFinal = samePath(path, resource.finalScalar) && !(template?.managed && isConfigText(resource, path));
        if (path[0] !== 'spec' || !(isFinal || isAlteredByReprint(block))) return [];
        // The live text may have lost its newline in an earlier upgrade, and must not change for getting it back.
        const inCluster =
          running().find((each) => each === text) ??
          running().find((each) => isFinal && withoutFinalNewlines(each) === withoutFinalNewlines(text));
        const mayBeAltered =
          (helm?.reprints && gainsBlankLines(block)) || (helm?.dropsFinalNewline && isFinal && !text.endsWith('\n'));
        return [{ resource, path, text, original: inCluster ?? (mayBeAltered ? undefined : text) }];
      });
    });
}

/** Whether some string can be restored only from a render that had no post-renderer. */
export function needsPlainRender(
  stream: string,
  options: RenameOptions,
  live: readonly Resource[],
  helm: HelmQuirks,
): boolean {
  const renaming = buildRenaming(Stream.of(stream, options.namespace), options);
  return fragileStrings(renaming, live, helm).some(({ original }) => original === undefined);
}

/** The stream with each such string as the chart wrote it, and in double quotes, which Helm leaves alone. */
export function withStringsRestored(
  stream: Stream,
  options: RenameOptions,
  live: readonly Resource[],
  { helm, plainRender = '' }: { helm?: HelmQuirks; plainRender?: string },
): Stream {
  const findPlain = indexOf(Stream.of(plainRender, options.namespace).mentioning([CORE_GROUP]));
  const strings = fragileStrings(buildRenaming(stream, options), live, helm);
  const draft = new Draft();
  for (const [resource, own] of groupBy(strings, (each) => each.resource)) {
    for (const { path, text, original } of own) {
      const plain = stringAt(findPlain(resource)?.value, ...path) ?? text;
      // Any other difference is the work of the user's own post-renderer.
      draft.set(resource, path, original ?? (withoutBlankLines(plain) === withoutBlankLines(text) ? plain : text));
    }
    draft.requote(
      resource,
      own.map(({ path }) => path),
    );
  }
  return stream.edited(draft.changes);
}

function firstLines(stream: string): number[] {
  let next = 1;
  return splitDocuments(stream).map(({ text }) => (next += countNewlines(text)) - countNewlines(text));
}

/** A quoted string takes fewer lines than its block did, and the user has the `original` stream at hand. */
export function withOriginalLines(findings: readonly Finding[], original: string, restored: string): Finding[] {
  const [before, after] = [firstLines(original), firstLines(restored)];
  return findings.map((finding) => {
    const { line } = finding;
    const document = after.findLastIndex((first) => line !== null && first <= line);
    return { ...finding, line: line && line + (before[document] ?? 0) - (after[document] ?? 0) };
  });
}
