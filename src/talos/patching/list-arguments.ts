import { entriesAt } from '../../lib/json.js';
import { ConfigFailure, legacyDocument, type Config, type Minor } from '../config.js';
import { firstVersionWith } from '../known-versions.js';
import { ARGUMENT_MAPS } from './bare-arguments.js';

/** The provider is built with Talos 1.13.0, whose parser refuses the lists that a later 1.13 takes as arguments. */
export function checkListArguments(config: Config, library: Minor): void {
  if (library !== firstVersionWith('listArguments')) return;
  const document = legacyDocument(config);
  const path = ARGUMENT_MAPS.find((each) => entriesAt(document, ...each).some(([, value]) => Array.isArray(value)));
  if (path)
    throw new ConfigFailure('invalid', `${path.join('.')} has a list as a value, which provider 0.6.12 cannot parse`);
}
