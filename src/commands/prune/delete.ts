import { UsageError } from '../../lib/errors.js';
import { stringAt } from '../../lib/json.js';
import { describe, keyOf } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { decidePruning, type PrunePolicy, type PruneDecision, type Inventory } from './decide.js';
import { isUse, type Reason } from './reason.js';
import type { Say } from '../../system/terminal.js';
import { unseenNamespacesWarning, type Action, type PrunedTemplate, type PruneReport } from './text.js';

/** A long run of deletions checks again after this time which templates are in use. */
export const RECHECK_AFTER_MS = 15_000;

export type Removal = 'deleted' | 'gone' | 'changed';

/** What deleting needs from the cluster, the clock and the terminal. A failure is a UsageError. */
export interface TemplateClient {
  /** It also reads the releases of the `deleted` templates. */
  listInventory(deleted: readonly Resource[]): Promise<Inventory>;
  remove(template: Resource): Promise<Removal>;
  /** Creates a deleted template again, unless someone else has. */
  restore(template: Resource): Promise<void>;
  now(): number;
  say: Say;
}

/** What has happened to a template, and why. */
type Result = [Action, Reason[]];

const uidOf = ({ value }: Resource): string => stringAt(value, 'metadata', 'uid') ?? '';

const GONE: Result = ['gone', [{ code: 'changed', message: 'deleted or unlabelled by someone else meanwhile' }]];
const CHANGED: Result = ['keep', [{ code: 'changed', message: 'recreated or edited since it was checked' }]];
const STOPPED: Result = ['keep', [{ code: 'stopped', message: 'unused, but the run stopped before it' }]];
const UNCONFIRMED: Result = ['unknown', [{ code: 'stopped', message: 'unused, but the request to delete it failed' }]];

/** One run of deletions. It reports each at once, so that an interrupted run has said what it did. */
class DeletionRun {
  readonly results = new Map<string, Result>();
  private deleted: Resource[] = [];
  private latest = new Map<string, PruneDecision>();
  private checkedAt = -Infinity;

  constructor(
    private readonly client: TemplateClient,
    private readonly policy: PrunePolicy,
    private readonly first: Inventory,
  ) {}

  /** Deletes only what both the first check and the latest found unused. Returns what went wrong. */
  async run(toDelete: readonly Resource[]): Promise<string[]> {
    for (const template of toDelete) this.results.set(keyOf(template), STOPPED);
    const errors: string[] = [];
    const recordError = (context: string) => (error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      errors.push(context + error.message);
    };
    await this.deleteAll(toDelete).catch(recordError(''));
    if (this.deleted.length > 0) await this.check().catch(recordError('the check after deleting failed: '));
    return errors;
  }

  private async deleteAll(toDelete: readonly Resource[]): Promise<void> {
    for (const template of toDelete) {
      if (this.client.now() - this.checkedAt > RECHECK_AFTER_MS) await this.check();
      const key = keyOf(template);
      const again = this.latest.get(key);
      if (!again) this.results.set(key, GONE);
      else if (uidOf(again.template) !== uidOf(template)) this.results.set(key, CHANGED);
      else if (!again.shouldDelete) this.results.set(key, ['keep', again.reasons]);
      else await this.delete(again);
    }
  }

  private async delete({ template, reasons }: PruneDecision): Promise<void> {
    this.results.set(keyOf(template), UNCONFIRMED);
    this.client.say(`Deleting ${describe(template)}`);
    const removal = await this.client.remove(template);
    this.results.set(
      keyOf(template),
      { deleted: ['deleted', reasons] as Result, gone: GONE, changed: CHANGED }[removal],
    );
    this.client.say(`${removal === 'deleted' ? 'Deleted' : 'Did not delete'} ${describe(template)}`);
    if (removal === 'deleted') this.deleted.push(template);
  }

  private async check(): Promise<void> {
    const inventory = await this.client.listInventory(this.deleted);
    await this.restoreUsed(inventory);
    if (this.first.sawAllNamespaces && !inventory.sawAllNamespaces)
      throw new UsageError('listing the other namespaces was allowed at first, and is forbidden now');
    const decisions = decidePruning(inventory, this.policy, this.client.now());
    this.latest = new Map(decisions.map((decision) => [keyOf(decision.template), decision]));
    this.checkedAt = this.client.now();
  }

  /** Kubernetes cannot make a deletion depend on other objects, so a use that began during one shows only afterwards. */
  private async restoreUsed(inventory: Inventory): Promise<void> {
    const live = new Map(inventory.objects.map((object) => [keyOf(object), uidOf(object)]));
    const missing = this.deleted.filter(
      (template) => (live.get(keyOf(template)) ?? uidOf(template)) === uidOf(template),
    );
    const failures: string[] = [];
    for (const { template, reasons } of decidePruning(
      { ...inventory, templates: missing },
      this.policy,
      this.client.now(),
    )) {
      const uses = reasons.filter(isUse);
      if (uses.length === 0) continue;
      this.deleted = this.deleted.filter((each) => each !== template);
      try {
        if (live.has(keyOf(template))) throw new UsageError('a finalizer still holds it');
        await this.client.restore(template);
        this.results.set(keyOf(template), ['restored', uses]);
        this.client.say(`Restored ${describe(template)}, which came back into use`);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        this.results.set(keyOf(template), ['deleted', uses]);
        failures.push(
          `${describe(template)} is in use again, and could not be restored; deploy its release again: ${error.message}`,
        );
      }
    }
    if (failures.length > 0) throw new UsageError(failures.join('\n'));
  }
}

/** Throws if the first check fails. A later failure is returned, with what was done up to it. */
export async function deleteUnused(
  client: TemplateClient,
  policy: PrunePolicy,
  deletes: boolean,
): Promise<Pick<PruneReport, 'sawAllNamespaces' | 'error' | 'templates'>> {
  const inventory = await client.listInventory([]);
  const decisions = decidePruning(inventory, policy, client.now());
  const toDelete = deletes ? decisions.filter(({ shouldDelete }) => shouldDelete).map(({ template }) => template) : [];
  if (toDelete[0] && !inventory.sawAllNamespaces) client.say(unseenNamespacesWarning(toDelete[0].namespace ?? ''));
  const deletion = new DeletionRun(client, policy, inventory);
  const errors = await deletion.run(toDelete);
  const templates = decisions.map(({ template, shouldDelete, reasons: atFirst }): PrunedTemplate => {
    const { kind, namespace = null, name = null } = template;
    const [action, reasons] = deletion.results.get(keyOf(template)) ?? [
      shouldDelete ? 'would-delete' : 'keep',
      atFirst,
    ];
    return { kind, namespace, name, uid: uidOf(template), action, reasons };
  });
  return { sawAllNamespaces: inventory.sawAllNamespaces, error: errors.join('\n') || null, templates };
}
