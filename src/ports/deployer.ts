import type { HelmQuirks } from '../helm/versions.js';

/** Takes Helm's rendered stream and gives what Helm is to apply. If it throws, Helm applies nothing. */
export type PostRender = (stream: string) => Promise<string>;

export interface DryRun {
  /** What a post-renderer gets, after any of the user's own. */
  stream: string;
  /** The hooks, where Helm withholds them from the stream. */
  hooks: string;
}

/** A `helm upgrade --install` that renders and then waits for us. Helm's own output goes to the terminal. */
export interface WaitingUpgrade {
  /** Aborts once Helm is gone, which may be before it got its answer. */
  readonly ended: AbortSignal;
  finish(postRender: PostRender): Promise<void>;
  /** Ends one that was not told to finish, and so has stored nothing. */
  cancel(): Promise<void>;
}

/** Helm, set to one release, chart and command line. */
export interface Deployer {
  readonly quirks: HelmQuirks;
  /** Renders as the upgrade will, with `lookup`, and changes nothing. */
  render(): Promise<DryRun>;
  /** The manifest that Helm would apply with no post-renderer at all; empty if it cannot render one. */
  renderUntouched(): Promise<string>;
  /** For a release that is not installed, Helm creates the chart's CRDs before it waits. */
  begin(description?: string): WaitingUpgrade;
  rollBack(revision: number): Promise<void>;
}
