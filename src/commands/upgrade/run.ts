import { lazy } from '../../lib/collections.js';
import { ProgramRefusal } from '../../lib/errors.js';
import { applyMethod, type ApplyMethod } from '../../system/helm/apply-method.js';
import { isFlagOn } from '../../system/helm/arguments.js';
import type { Topology } from './topology.js';
import type { ApiType } from '../../system/kubectl/cluster.js';
import type { UpgradeResult } from './text.js';
import { notCompared } from '../../release/diff.js';
import { managementTypes } from '../../release/live.js';
import { History } from './history.js';
import { Stop, type UpgradePorts, type UpgradeRequest } from './request.js';
import { Survey } from './survey.js';

export const UNCHANGED = 'Nothing was changed.';
export const AGAIN = 'Run the same command again to finish; talos-hash status shows the pools.';

/** What the steps of one `upgrade` share. Each adds to `result`, and throws a `Stop` to end the run early. */
export class Run {
  readonly result: UpgradeResult;
  readonly history: History;
  readonly isDryRun: boolean;
  /** The cluster may have moved on since the plan was made. */
  isStale = false;
  standing = UNCHANGED;
  /** Those that the latest look at the pools has found. */
  topologies: readonly Topology[] = [];
  readonly types: () => Promise<ApiType[]>;

  constructor(
    readonly request: UpgradeRequest,
    readonly ports: UpgradePorts,
  ) {
    const { context, namespace } = ports.cluster;
    const { release } = request;
    this.history = new History({ name: release, namespace }, request.storage, ports);
    this.types = lazy(() => managementTypes(ports.cluster));
    this.isDryRun = isFlagOn(request.helmFlags, 'dry-run');
    const nothingYet = { revision: null, adopted: [], status: [], pruned: [] };
    this.result = { ...notCompared([]), outcome: 'error', message: '', context, namespace, release, ...nothingYet };
    this.stands(UNCHANGED);
  }

  stands(sentence: string): void {
    this.standing = sentence;
    this.ports.terminal.stands(sentence);
  }

  async look(): Promise<Survey> {
    const [revisions, types] = await Promise.all([this.history.revisions(), this.types()]);
    return new Survey(this.history.release, revisions, this.request.options, types, this.ports.cluster);
  }

  /** The release as Helm will leave it, without asking the cluster. */
  expect(survey: Survey, manifest: string): Survey {
    const isServerSide = this.applyMethod(survey).startsWith('server');
    return survey.after(this.history.deployed(survey.nextNumber, manifest, isServerSide));
  }

  applyMethod({ base }: Survey): ApplyMethod {
    return applyMethod(this.request.helmFlags, this.ports.deployer.quirks, base);
  }
}

/** Helm has printed its own reason by then. */
export function asStep(helm: Promise<void>): Promise<void> {
  return helm.catch((error: unknown) => {
    throw error instanceof ProgramRefusal ? new Stop('failed', `${error.message}.`) : error;
  });
}
