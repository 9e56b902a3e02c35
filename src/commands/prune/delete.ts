import { UsageError } from '../../lib/errors.js';
import { stringAt } from '../../lib/json.js';
import { describe, keyOf } from '../../lib/kube/identity.js';
import type { Resource } from '../../lib/kube/resource.js';
import { decidePruning, type PrunePolicy, type PruneDecision, type Inventory } from './decide.js';
import { isUse, type Reason } from './reason.js';
import type { Say } from '../../system/terminal.js';
import { blindSpot, type Action, type PrunedTemplate, type PruneReport } from './text.js';

/** A long run of deletions must not go on trusting one check. */
export const RECHECK_AFTER_MS = 15_000;

export type Removal = 'deleted' | 'gone' | 'changed';

/** Whatever has an effect. A failure is a UsageError. */
export interface TemplateClient {
  /** It also reads the releases of the `deleted` templates. */
  listInventory(deleted: readonly Resource[]): Promise<Inventory>;
  remove(template: Resource): Promise<Removal>;
  /** Creates a deleted template again, unless someone else has. */
  restore(template: Resource): Promise<void>;
  now(): number;
  say: Say;
}

type Fate = [Action, Reason[]];

const uidOf = ({ value }: Resource): string => stringAt(value, 'metadata', 'uid') ?? '';

const GONE: Fate = ['gone', [{ code: 'changed', message: 'deleted or unlabelled by someone else meanwhile' }]];
const CHANGED: Fate = ['keep', [{ code: 'changed', message: 'recreated or edited since it was checked' }]];
const STOPPED: Fate = ['keep', [{ code: 'stopped', message: 'unused, but the run stopped before it' }]];
const UNCONFIRMED: Fate = ['unknown', [{ code: 'stopped', message: 'unused, but the request to delete it failed' }]];

/** One run of deletions. It tells of each at once, so that an interrupted run has said what it did. */
class DeletionRun {
  readonly fates = new Map<string, Fate>();
  private deleted: Resource[] = [];
  private latest = new Map<string, PruneDecision>();
  private checkedAt = -Infinity;

  constructor(
    private readonly access: TemplateClient,
    private readonly policy: PrunePolicy,
    private readonly first: Inventory,
  ) {}

  /** Deletes only what the first check and the latest both let go. Returns what went wrong. */
  async run(doomed: readonly Resource[]): Promise<string[]> {
    for (const template of doomed) this.fates.set(keyOf(template), STOPPED);
    const errors: string[] = [];
    const note = (context: string) => (error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      errors.push(context + error.message);
    };
    await this.deleteAll(doomed).catch(note(''));
    if (this.deleted.length > 0) await this.check().catch(note('the check after deleting failed: '));
    return errors;
  }

  private async deleteAll(doomed: readonly Resource[]): Promise<void> {
    for (const template of doomed) {
      if (this.access.now() - this.checkedAt > RECHECK_AFTER_MS) await this.check();
      const key = keyOf(template);
      const again = this.latest.get(key);
      if (!again) this.fates.set(key, GONE);
      else if (uidOf(again.template) !== uidOf(template)) this.fates.set(key, CHANGED);
      else if (!again.shouldDelete) this.fates.set(key, ['keep', again.reasons]);
      else await this.delete(again);
    }
  }

  private async delete({ template, reasons }: PruneDecision): Promise<void> {
    this.fates.set(keyOf(template), UNCONFIRMED);
    this.access.say(`Deleting ${describe(template)}`);
    const removal = await this.access.remove(template);
    this.fates.set(keyOf(template), { deleted: ['deleted', reasons] as Fate, gone: GONE, changed: CHANGED }[removal]);
    this.access.say(`${removal === 'deleted' ? 'Deleted' : 'Did not delete'} ${describe(template)}`);
    if (removal === 'deleted') this.deleted.push(template);
  }

  private async check(): Promise<void> {
    const survey = await this.access.listInventory(this.deleted);
    await this.restoreUsed(survey);
    if (this.first.sawAllNamespaces && !survey.sawAllNamespaces)
      throw new UsageError('listing the other namespaces was allowed at first, and is forbidden now');
    const decisions = decidePruning(survey, this.policy, this.access.now());
    this.latest = new Map(decisions.map((decision) => [keyOf(decision.template), decision]));
    this.checkedAt = this.access.now();
  }

  /** Kubernetes cannot make a deletion depend on other objects, so a use that began during one shows only afterwards. */
  private async restoreUsed(survey: Inventory): Promise<void> {
    const live = new Map(survey.objects.map((object) => [keyOf(object), uidOf(object)]));
    const missing = this.deleted.filter(
      (template) => (live.get(keyOf(template)) ?? uidOf(template)) === uidOf(template),
    );
    const failures: string[] = [];
    for (const { template, reasons } of decidePruning(
      { ...survey, templates: missing },
      this.policy,
      this.access.now(),
    )) {
      const uses = reasons.filter(isUse);
      if (uses.length === 0) continue;
      this.deleted = this.deleted.filter((each) => each !== template);
      try {
        if (live.has(keyOf(template))) throw new UsageError('a finalizer still holds it');
        await this.access.restore(template);
        this.fates.set(keyOf(template), ['restored', uses]);
        this.access.say(`Restored ${describe(template)}, which came back into use`);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        this.fates.set(keyOf(template), ['deleted', uses]);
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
  access: TemplateClient,
  policy: PrunePolicy,
  deletes: boolean,
): Promise<Pick<PruneReport, 'sawAllNamespaces' | 'error' | 'templates'>> {
  const survey = await access.listInventory([]);
  const decisions = decidePruning(survey, policy, access.now());
  const doomed = deletes ? decisions.filter(({ shouldDelete: goes }) => goes).map(({ template }) => template) : [];
  if (doomed[0] && !survey.sawAllNamespaces) access.say(blindSpot(doomed[0].namespace ?? ''));
  const deletion = new DeletionRun(access, policy, survey);
  const errors = await deletion.run(doomed);
  const templates = decisions.map(({ template, shouldDelete: goes, reasons: atFirst }): PrunedTemplate => {
    const { kind, namespace = null, name = null } = template;
    const [action, reasons] = deletion.fates.get(keyOf(template)) ?? [goes ? 'would-delete' : 'keep', atFirst];
    return { kind, namespace, name, uid: uidOf(template), action, reasons };
  });
  return { sawAllNamespaces: survey.sawAllNamespaces, error: errors.join('\n') || null, templates };
}
