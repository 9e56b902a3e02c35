import { UsageError } from '../lib/errors.js';
import { ANNOTATION, annotationOf, type Resource } from '../lib/kube/resource.js';
import type { BlockScalar } from '../lib/yaml/block.js';

/** How one version of Helm treats the stream around a post-renderer. Nothing else looks at a Helm version. */
export interface HelmQuirks {
  /** `--post-renderer` takes the name of a plugin, where Helm 3 takes an executable. */
  takesPlugin: boolean;
  /** It uses server-side apply, unless told not to or the release was installed without it. */
  appliesServerSide: boolean;
  /** `--wait` also waits for a custom resource to be Ready, which a control plane is not while it rolls. */
  waitsForEveryKind: boolean;
  /** The post-renderer never sees hooks. */
  withholdsHooks: boolean;
  /** It parses the stream and prints it again, both before and after the post-renderer. */
  reprints: boolean;
  /** A block that ends a chart file with no final newline reaches the post-renderer without one. */
  dropsFinalNewline: boolean;
  /** So does a block that ends any document but the last of its file. */
  trimsEveryDocument: boolean;
}

/** The versions with `dropsFinalNewline`, for messages. */
export const DROPS_FINAL_NEWLINE = 'Helm 4.0 to 4.2.3';

/** The version to assume where the real one is unknown: it drops a final newline wherever any version does. */
export const VERSION_THAT_DROPS_MOST = '4.2.0';

export function quirksOf(version: string): HelmQuirks {
  const [major, minor = 0, patch = 0] = /^v?([34])\.(\d+)\.(\d+)/.exec(version)?.slice(1).map(Number) ?? [];
  if (major === undefined) throw new UsageError(`"${version}" is not a Helm 3 or Helm 4 version such as 4.2.1`);
  const isHelm4 = major === 4;
  const dropsFinalNewline = isHelm4 && (minor < 2 || (minor === 2 && patch < 4));
  return {
    takesPlugin: isHelm4,
    appliesServerSide: isHelm4,
    waitsForEveryKind: isHelm4,
    withholdsHooks: !isHelm4,
    reprints: isHelm4,
    dropsFinalNewline,
    trimsEveryDocument: dropsFinalNewline && minor === 2,
  };
}

/** Helm 4 writes this annotation on everything that it hands to a post-renderer. */
export function cameThroughHelm4({ value }: Resource): boolean {
  return annotationOf(value, ANNOTATION.helm4File) !== undefined;
}

/** Helm 4 adds a blank line to a `>` block that has an indented line, each time that it prints it. */
export function gainsBlankLines({ folded, value }: Pick<BlockScalar, 'folded' | 'value'>): boolean {
  return folded && /^[ \t]/m.test(value);
}

/** Whether a block's value changes when Helm 4 prints our output again. The same value in double quotes is safe. */
export function isAlteredByReprint(block: Pick<BlockScalar, 'folded' | 'value'>): boolean {
  return block.value === '\n' || block.value.endsWith('\n\n') || gainsBlankLines(block);
}
