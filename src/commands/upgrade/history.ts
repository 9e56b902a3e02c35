import { UsageError } from '../../lib/errors.js';
import {
  CURRENT_RECORDS,
  recordAsFailed,
  recordOf,
  revisionsIn,
  type ReleaseId,
  type Revision,
} from '../../system/helm/records.js';
import { annotationOf } from '../../lib/kube/resource.js';
import { HELM_STORES } from '../../release/live.js';
import { UPGRADE_MARK } from '../../release/marks.js';
import { failedAs, type ApiType } from '../../system/kubectl/cluster.js';
import type { UpgradePorts } from './request.js';

const HEARTBEAT = 'talos-hash/heartbeat';
const BEAT_MS = 2000;
const SILENCE_MS = 5 * BEAT_MS;

/** A release's revisions, as Helm stores them in the cluster. */
export class History {
  private readonly store: ApiType;

  constructor(
    readonly release: ReleaseId,
    storage: string | undefined,
    private readonly ports: Pick<UpgradePorts, 'cluster' | 'clock' | 'say'>,
  ) {
    const store = HELM_STORES.find(({ plural }) => plural.startsWith(storage || 'secret'));
    if (!store)
      throw new UsageError(`upgrade reads Helm's records from Secrets or ConfigMaps, not HELM_DRIVER=${storage}`);
    this.store = store;
  }

  /** The newest first. */
  async revisions(which: 'current' | 'all' = 'current'): Promise<Revision[]> {
    const selector = `${which === 'all' ? 'owner=helm' : CURRENT_RECORDS},name=${this.release.name}`;
    return revisionsIn(await this.ports.cluster.list([this.store], this.release.namespace, { selector }));
  }

  /** What Helm has stored, if it has deployed this manifest. */
  deployed(number: number, manifest: string, isServerSide: boolean): Revision {
    return {
      number,
      status: 'deployed',
      manifest,
      isServerSide,
      record: recordOf(this.release, number, this.store.kind),
    };
  }

  /** Touches a revision's record while Helm works on it, so that another run can tell a live upgrade from a dead one. */
  startHeartbeat(...revisions: number[]): () => void {
    const { cluster, clock } = this.ports;
    const records = revisions.map((revision) => recordOf(this.release, revision, this.store.kind));
    return clock.every(BEAT_MS, () => {
      const patch = { metadata: { annotations: { [HEARTBEAT]: String(clock.now()) } } };
      // A missed beat matters only if five are missed, and Helm reports a cluster that is gone.
      cluster.patch(records, patch, 'the heartbeat').catch(() => {});
    });
  }

  /** A Helm that was killed leaves its revision pending, and then refuses every upgrade. This clears one of ours. */
  async clearPending(pending: Revision): Promise<void> {
    const { cluster, clock, say } = this.ports;
    const { number, status, manifest, record } = pending;
    const title = `Revision ${number} of ${this.release.name} is ${status}`;
    const isOurs =
      status === 'pending-rollback'
        ? annotationOf(record.value, HEARTBEAT) !== undefined
        : manifest.includes(UPGRADE_MARK);
    if (!isOurs)
      throw new UsageError(
        `${title}, and Helm was run without talos-hash. Wait for it, or if it died, run helm rollback.`,
      );

    say(`${title}. Waiting ${SILENCE_MS / 1000}s to see whether that run is alive`);
    await clock.sleep(SILENCE_MS);
    try {
      await cluster.replace(recordAsFailed(pending, 'Interrupted'));
      say(`It is not, so revision ${number} now counts as failed`);
    } catch (error) {
      if (!failedAs('conflict', error)) throw error;
      const [latest] = await this.revisions();
      if (latest && isPending(latest)) throw new UsageError(`another upgrade of ${this.release.name} is running`);
    }
  }
}

export const isPending = ({ status }: Revision): boolean => status.startsWith('pending-');
