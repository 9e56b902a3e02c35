import { groupBy } from '../base/collections.js';
import { samePath, type Path } from '../base/json.js';
import { withoutFinalNewlines } from '../base/text.js';
import { cameThroughHelm4, type HelmQuirks } from '../helm/versions.js';
import { keyInAnyNamespace } from '../kube/identity.js';
import { isHook, type Resource } from '../kube/resource.js';
import { Stream } from '../kube/stream.js';
import { Draft } from '../rename/draft.js';
import { refolded } from '../yaml/kustomize.js';
import { splitDocuments } from '../yaml/split.js';
import type { Strategy } from './release.js';

/** The Helm inside helm-controller as of July 2026. */
export const DEFAULT_HELM_VERSION = '4.2.1';

export interface Rendering {
  /** What `helm template` printed. */
  printed: string;
  /** What a Helm of the controller's behaviour handed to a post-renderer. */
  captured?: string | undefined;
}

export interface View {
  text: string;
  /** The strings whose last newline is a guess. */
  guessed: { kind: string; name: string | undefined; path: Path }[];
}

const everything = (stream: Stream): Resource[] => stream.mentioning(['']);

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

/** The stream as the controller's Helm would hand it to kustomize. */
export function controllerView(
  { printed, captured }: Rendering,
  helm: HelmQuirks,
  strategy: Strategy | undefined,
): View {
  const stream = Stream.of(captured ?? printed);
  const resources = everything(stream);
  const isExact = !helm.reprints || resources.some(cameThroughHelm4);
  const keepsNewline = endsItsFile(printed, resources);
  // These strategies sort each file's documents into install order first, so only the last of those can end the file.
  const resorts = helm.trimsEveryDocument && (strategy === 'nohooks' || strategy === 'separate');
  const sortedFiles = groupBy(
    resorts ? everything(Stream.of(printed)) : [],
    (resource) => `${isHook(resource)} ${resource.source}`,
  );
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
    if (isHook(resource) && (helm.withholdsHooks || strategy === 'nohooks')) draft.drop(resource);
  }
  return { text: stream.rewrite(draft.changes).stream.text, guessed };
}
