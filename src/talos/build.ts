import { lazy } from '../base/collections.js';
import { getIn, hasChildren, stringAt, type Path } from '../base/json.js';
import { fromPointer } from '../base/pointer.js';
import { ConfigFailure, legacyDocument, type Config } from './config.js';
import type { Owned } from './json-patch.js';
import type { Step } from './pipeline.js';
import type { Scenario } from './versions.js';

export interface Applied {
  step: Step;
  /** Where it put a value in the place of a whole list or mapping. */
  replaced: Path | undefined;
  /** The config after it, which has to be built again. */
  config: () => Config;
}

export interface Build {
  applied: Applied[];
  /** After the last step that applied. */
  config: Config;
  failed?: { step: Step; failure: ConfigFailure };
}

/** A copy for each step would cost the square of a long list of patches, so this many in a row edit one copy. */
const STEPS_PER_COPY = 256;

function branchReplacedBy({ form, patch }: Step, config: Config): Path | undefined {
  if (form !== 'json') return undefined;
  const [op, target] = [stringAt(patch, 'op'), fromPointer(stringAt(patch, 'path') ?? '')];
  const replaces = op === 'replace' || (op === 'add' && typeof target.at(-1) !== 'number');
  return replaces && hasChildren(getIn(legacyDocument(config), ...target)) ? target : undefined;
}

export function build(steps: readonly Step[], scenario: Scenario): Build {
  const applied: Applied[] = [];
  let config: Config = [];
  let owned: Owned = new Set();
  for (const [index, step] of steps.entries()) {
    const startsCopy = index % STEPS_PER_COPY === 0;
    if (startsCopy) owned = new Set();
    const start = config;
    const before = startsCopy ? () => start : (applied[index - 1] as Applied).config;
    try {
      const replaced = branchReplacedBy(step, config);
      config = step.apply(config, scenario, owned);
      applied.push({ step, replaced, config: lazy(() => step.apply(before(), scenario)) });
    } catch (failure) {
      if (failure instanceof ConfigFailure) return { applied, config: before(), failed: { step, failure } };
      throw failure;
    }
  }
  return { applied, config };
}
