import type { HelmFlag } from '../../system/helm/arguments.js';
import type { Gate } from '../../release/fail-on.js';
import type { PrunePolicy } from '../prune/decide.js';
import type { Cluster } from '../../system/kubectl/cluster.js';
import type { Deployer } from '../../system/helm/deployer.js';
import type { Talosctl } from '../../system/talosctl.js';
import type { GivenOptions } from '../../render/render.js';
import type { Paint } from '../../lib/format.js';
import type { UpgradeOutcome } from './text.js';
import type { WaitPorts } from '../status/wait.js';

export interface UpgradeRequest {
  release: string;
  /** What the flags and the config file say. The release remembers the rest. */
  options: GivenOptions;
  /** The flags that go on to Helm. */
  helmFlags: readonly HelmFlag[];
  /** Helm's `HELM_DRIVER`. */
  storage: string | undefined;
  capacities: ReadonlyMap<string, number>;
  gates: readonly Gate[];
  /** Machines may go without anyone being asked. */
  consents: boolean;
  canary: string | undefined;
  rollsBackOnStall: boolean;
  stalledAfterSeconds: number;
  /** 0 does not follow the roll. */
  rollTimeoutSeconds: number;
  /** Undefined does not prune. */
  pruning: PrunePolicy | undefined;
}

export interface Terminal {
  paint: Paint;
  show(text: string): void;
  /** Undefined where there is nobody to ask. */
  confirm: ((question: string) => Promise<boolean>) | undefined;
  /** Keeps one sentence on where things stand, for when the run is cut short. */
  stands(sentence: string): void;
}

export interface UpgradePorts extends WaitPorts {
  cluster: Cluster;
  deployer: Deployer;
  talosctl: Talosctl;
  terminal: Terminal;
}

/** Ends the run early, for a reason that is no fault of the usage or the cluster. */
export class Stop extends Error {
  constructor(
    readonly outcome: UpgradeOutcome,
    message: string,
  ) {
    super(message);
  }
}
