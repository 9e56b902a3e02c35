import type { Json, JsonObject } from '../../lib/json.js';
import { ConfigFailure, type Config, type Minor } from '../config.js';
import { supports } from '../known-versions.js';
import { checkDistinct, encodeConfig, headerOf, identityOf, shapeOf, titleOf } from '../schema/documents.js';
import { kindsSharingNames } from '../schema/kinds.js';
import { checkLoadable, decodeConfig } from '../schema/load.js';
import { isUnknown } from '../unknown.js';
import { misreadArguments } from './bare-arguments.js';
import { applyDeletion } from './deletion.js';
import { Drafts } from './drafts.js';
import { applyJsonPatch } from './json-patch.js';
import { mergeDocument } from './merge.js';
import type { Patch, PatchAction } from './patch-text.js';

/**
 * Applies patches to a config, one after another, and never changes the config that it starts from.
 *
 * Talos applies a JSON patch to the config as written, and a strategic patch to the config as decoded. So the config is
 * encoded or decoded whenever one form of patch follows the other.
 */
export class Patcher {
  /** Whether a JSON patch has run, after which scalars need not have the types of their fields. */
  hasRunOperations = false;
  /** Whether the last patch was a strategic one. */
  private followsMerge = false;
  private readonly drafts = new Drafts();
  /** Between strategic patches: the decoded documents by identity. `written` is out of date while this is set. */
  private decoded: Map<string, JsonObject> | undefined;

  constructor(
    private written: Config,
    readonly library: Minor,
  ) {}

  /** A later patch may edit it in place. */
  get config(): Config {
    if (this.decoded)
      this.written = encodeConfig([...this.decoded.values()], this.library, this.drafts.mapperFor('encode'));
    this.decoded = undefined;
    return this.written;
  }

  set config(config: Config) {
    this.written = config;
    this.decoded = undefined;
    this.drafts.forgetAll();
  }

  /** As in Talos, keys are not checked here: see `checkLoadable`. */
  applyOperations(operations: readonly Json[]): void {
    let { config } = this;
    if (this.followsMerge && supports(this.library, 'listArguments'))
      config = applyJsonPatch(config, misreadArguments(config), this.drafts);
    this.followsMerge = false;
    this.hasRunOperations = true;
    this.written = applyJsonPatch(config, operations, this.drafts);
  }

  apply(patch: Patch): void {
    if ('operations' in patch) return this.applyOperations(patch.operations);
    this.decoded ??= new Map(this.decode().map((document) => [identityOf(document), document]));
    this.followsMerge = true;
    const documents = this.decoded;
    const added = new Set<string>();
    for (const action of patch.actions) this.applyAction(action, documents, added);
    const sharesNameWithOtherKind = ({ document }: PatchAction): boolean =>
      kindsSharingNames(headerOf(document, 'kind')).filter((kind) => documents.has(identityOf({ ...document, kind })))
        .length > 1;
    if (added.size > 0 && patch.actions.some(sharesNameWithOtherKind)) checkDistinct([...documents.values()]);
  }

  checkLoadable(): void {
    checkLoadable(this.config, this.library);
  }

  private decode(): Config {
    try {
      return decodeConfig(this.written, this.library, this.drafts.mapperFor('decode'));
    } catch {
      // Of several faults, report the first in the document, and not the first to be changed.
      return decodeConfig(this.written, this.library);
    }
  }

  private applyAction(
    { document, deletion }: PatchAction,
    documents: Map<string, JsonObject>,
    added: Set<string>,
  ): void {
    const { library, drafts } = this;
    const identity = identityOf(document);
    const target = documents.get(identity);
    if (!deletion) {
      if (!target) added.add(identity);
      documents.set(identity, target ? mergeDocument(target, document, shapeOf(target), library, drafts) : document);
    } else if (!supports(library, 'lenientPatches') && (!target || added.has(identity))) {
      // Talos panics here, or writes a config that it cannot load. It does not see what this patch added.
      const doubt = [identity, ...documents.keys()].some(isUnknown);
      throw new ConfigFailure(
        doubt ? 'unknowable' : 'does-not-apply',
        `"$patch: delete" finds no ${titleOf(document)}`,
      );
    } else if (deletion.path.length === 0) documents.delete(identity);
    else if (target) documents.set(identity, applyDeletion(target, deletion, library, drafts));
  }
}
