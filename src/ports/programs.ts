import type { JsonObject } from '../base/json.js';
import type { ChartFiles } from '../helm/chart.js';

export interface ChartRender {
  chart: string;
  /** The chart's files. `chart` is then only its name. */
  files?: ChartFiles;
  release?: string | undefined;
  namespace?: string | undefined;
  /** A values file. */
  values?: string | undefined;
  /** Further arguments for Helm. */
  args: readonly string[];
  /** What `--values=-` reads. */
  input?: string;
  timeZone?: string;
}

/** A program that says no fails with a ProgramRefusal; one that is missing, killed or too slow with a UsageError. */
export interface Helm {
  version(): Promise<string>;
  template(render: ChartRender): Promise<string>;
  /** What Helm 4 hands to a post-renderer, which is not what `helm template` prints. */
  postRendererInput(render: ChartRender): Promise<string>;
  /** A chart as an archive: `package` takes a folder, and `pull` a reference. */
  archive(verb: 'package' | 'pull', chart: string, args: readonly string[]): Promise<Buffer>;
}

/** Runs one Flux post-renderer on a stream, as helm-controller does. */
export type Kustomize = (stream: string, settings: JsonObject) => Promise<string>;

export interface Talosctl {
  version(): Promise<string>;
  /** Returns talosctl's complaint, which may quote secrets. */
  validate(config: string, mode: string): Promise<string | undefined>;
}

export interface Git {
  /** Lends a folder that holds one revision of a repository. */
  withCheckout<Result>(url: string, revision: string, use: (folder: string) => Promise<Result>): Promise<Result>;
}
