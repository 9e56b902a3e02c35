import { groupBy } from '../../lib/collections.js';
import { samePath, type Path } from '../../lib/json.js';
import { withoutFinalNewlines } from '../../lib/text.js';
import { cameThroughHelm4, type HelmQuirks } from '../../render/helm-versions.js';
import { keyInAnyNamespace } from '../../lib/kube/identity.js';
import { isHook, type Resource } from '../../lib/kube/resource.js';
import { Stream } from '../../lib/kube/stream.js';
import { Draft } from '../../render/draft.js';
import { refolded } from '../../lib/yaml/kustomize.js';
import { splitDocuments } from '../../lib/yaml/split.js';
import type { EndsDocument } from './final-newline.js';
import type { Strategy } from './release.js';

/**
 * The Helm inside helm-controller 1.6.0. An entry holds under later ones too, but a name can depend on a newline that
 * this one drops, so another default would replace machines.
 */
export const DEFAULT_HELM_VERSION = '4.2.1';

export interface Rendering {
  /** What `helm template` printed. */
  printed: string;
  /** What a Helm of the controller's behaviour handed to a post-renderer. */
  captured?: string | undefined;
}

export interface View {
  text: string;
  /** The hooks that bypass the post-renderers, and are applied as the chart wrote them. */
  withheld: Resource[];
  endsDocument: EndsDocument;
  /** The strings whose last newline is a guess. */
  guessed: { kind: string; name: string | undefined; path: Path }[];
}

export const everything = (stream: Stream): Resource[] => stream.mentioning(['']);

/**
 * Helm 4.2.0 to 4.2.3 leave a document its last newline only at the end of a chart file. They also print that newline,
 * as a blank line. Other versions do not, and then a file's only document is taken to have kept it.
 */
function endsItsFile(printed: string, resources: readonly Resource[]): (resource: Resource) => boolean {
  const files = groupBy(resources, ({ source }) => source);
  const texts = splitDocuments(printed).map(({ text }) => text);
  const endsBlank = (text: string): boolean => /\n[ \t\r]*\n$/.test(text);
  const showsEnds = texts.slice(0, -1).some(endsBlank);
  const shown = new Set(
    texts
      .filter(endsBlank)
      .flatMap((text) => everything(Stream.of(text)))
      .map(keyInAnyNamespace),
  );
  return (resource) => {
    const isLast = resource === resources.at(-1);
    if (resource.source === undefined) return isLast;
    return (
      shown.has(keyInAnyNamespace(resource)) || (files.get(resource.source)?.length === 1 && (isLast || !showsEnds))
    );
  };
}

/** Goes by the text, since a post-renderer may move a string, and without newlines, since Helm alters those. */
function finalBlocksOf(printed: readonly Resource[]): EndsDocument {
  const letters = (text: string): string => text.replaceAll('\n', '');
  const finals = printed.flatMap(({ blocks, finalScalar }) =>
    blocks.filter(({ path, value }) => value.endsWith('\n') && samePath(path, finalScalar)),
  );
  const texts = new Set(finals.map(({ value }) => letters(value)).filter(Boolean));
  return (text) => texts.has(letters(text));
}

/** The stream as the controller's Helm would hand it to kustomize. */
export function controllerView(
  { printed, captured }: Rendering,
  helm: HelmQuirks,
  strategy: Strategy | undefined,
): View {
  const stream = Stream.of(captured ?? printed);
  const resources = everything(stream);
  const asPrinted = captured === undefined ? resources : everything(Stream.of(printed));
  const isWithheld = (resource: Resource): boolean =>
    isHook(resource) && (helm.withholdsHooks || strategy === 'nohooks');
  const isExact = !helm.reprints || resources.some(cameThroughHelm4);
  const keepsNewline = endsItsFile(printed, resources);
  // These strategies sort each file's documents into install order first, so only the last of those can end the file.
  const resorts = helm.trimsEveryDocument && (strategy === 'nohooks' || strategy === 'separate');
  const sortedFiles = groupBy(resorts ? asPrinted : [], (resource) => `${isHook(resource)} ${resource.source}`);
  const isMovedUp = (resource: Resource): boolean => {
    const last = sortedFiles.get(`${isHook(resource)} ${resource.source}`)?.at(-1);
    return last !== undefined && (last.kind !== resource.kind || last.name !== resource.name);
  };

  const draft = new Draft();
  const guessed: View['guessed'] = [];
  for (const resource of resources) {
    for (const { path, folded, value } of resource.blocks) {
      const reprinted = folded && !isExact ? refolded(value) : value;
      const isFinal = helm.trimsEveryDocument && value.endsWith('\n') && samePath(path, resource.finalScalar);
      const loses = isFinal && (isMovedUp(resource) || (!isExact && !keepsNewline(resource)));
      draft.set(resource, path, loses ? withoutFinalNewlines(reprinted) : reprinted);
      if (isFinal && !isExact) guessed.push({ kind: resource.kind, name: resource.name, path });
    }
    if (isWithheld(resource)) draft.drop(resource);
  }
  const { text } = stream.edited(draft.changes);
  return { text, withheld: asPrinted.filter(isWithheld), endsDocument: finalBlocksOf(asPrinted), guessed };
}
