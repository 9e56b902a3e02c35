import { getIn, hasChildren, stringAt, type Json, type Path } from '../../lib/json.js';
import { fromPointer } from '../../lib/pointer.js';
import { ConfigFailure, legacyDocument, type Config } from '../config.js';
import type { Provider } from '../providers.js';
import { Patcher } from './patcher.js';
import type { Step } from './steps.js';

/** Tracing a fault to its step builds the config several times, so only this many of one sort are reported. */
export const MAX_TRACED_FAULTS = 20;

/** A JSON patch that put a value in the place of a whole list or mapping. */
interface Replacement {
  index: number;
  path: Path;
  before: Json;
}

/**
 * The result of running the steps that make a machine config, up to the first that fails. It can trace a fault to
 * its step.
 */
export class Build {
  /** After the last step that applied. */
  readonly config: Config;
  readonly failed?: { step: Step; failure: ConfigFailure };
  readonly hasRunOperations: boolean = false;
  readonly replacements: Replacement[] = [];
  /** The configs that `configAfter` has built, by their number of steps. */
  private readonly snapshots = new Map<number, Config>([[0, []]]);

  constructor(
    readonly steps: readonly Step[],
    readonly provider: Provider,
  ) {
    const patcher = new Patcher([], provider.library);
    for (const [index, step] of steps.entries()) {
      try {
        const replacement = step.form === 'json' && replacementBy(step, index, patcher.config);
        step.apply(patcher, provider);
        if (replacement) this.replacements.push(replacement);
      } catch (failure) {
        if (!(failure instanceof ConfigFailure)) throw failure;
        this.failed = { step, failure };
        this.config = this.configAfter(index);
        return;
      }
    }
    this.config = patcher.config;
    this.hasRunOperations = patcher.hasRunOperations;
  }

  /** Keeping every config on the way would cost the square of a long list of patches, so this builds one again. */
  configAfter(count: number): Config {
    const start = [...this.snapshots.keys()].reduce((best, known) => (known <= count && known > best ? known : best));
    const patcher = new Patcher(this.snapshots.get(start) ?? [], this.provider.library);
    for (const step of this.steps.slice(start, count)) step.apply(patcher, this.provider);
    this.snapshots.set(count, patcher.config);
    return patcher.config;
  }

  /** Finds by bisection the step after which `isIn` becomes true. It must be true after `count` steps. */
  stepThatIntroduced(isIn: (config: Config) => boolean, count = this.steps.length): Step {
    let [without, within] = [0, count];
    while (within - without > 1) {
      const middle = (without + within) >> 1;
      if (isIn(this.configAfter(middle))) within = middle;
      else without = middle;
    }
    return this.steps[within - 1] as Step;
  }
}

function replacementBy({ patch }: Step, index: number, config: Config): Replacement | undefined {
  const [op, path] = [stringAt(patch, 'op'), fromPointer(stringAt(patch, 'path') ?? '')];
  const replaces = op === 'replace' || (op === 'add' && typeof path.at(-1) !== 'number');
  const before = replaces ? getIn(legacyDocument(config), ...path) : undefined;
  return before && hasChildren(before) ? { index, path, before } : undefined;
}
