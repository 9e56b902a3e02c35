import { walk } from '../../../src/lib/json.js';
import { ConfigFailure } from '../../../src/talos/config.js';
import { loadConfig } from '../../../src/talos/schema/load.js';
import { readPatch } from '../../../src/talos/patching/patch-text.js';
import { Patcher } from '../../../src/talos/patching/patcher.js';
import { flowText } from '../../../src/lib/yaml/write.js';

/** That of the talosctl in the tests. */
export const LIBRARY = 12;

export const doc = (kind, rest = '') => `{apiVersion: v1alpha1, kind: ${kind}, ${rest}}\n`;
export const machine = (fields) => `machine: {${fields}}\n`;
export const interfaces = (items) => machine(`network: {interfaces: [${items}]}`);
export const extraConfig = (fields) => machine(`kubelet: {extraConfig: {${fields}}}`);
export const DELETE = '$patch: delete';

/** Any attempt of the engine to change its input then throws. */
function frozen(value) {
  walk(value, (part) => Object.freeze(part));
  return value;
}

export function failureOf(attempt) {
  try {
    attempt();
    return undefined;
  } catch (error) {
    if (error instanceof ConfigFailure) return error;
    throw error;
  }
}

export function patched(config, patches, library = LIBRARY) {
  const patcher = new Patcher(frozen(config), library);
  for (const text of patches) patcher.apply(frozen(readPatch(text, library)));
  patcher.checkLoadable();
  return patcher.config;
}

export function patchedText(base, patches, library = LIBRARY) {
  return patched(loadConfig(base, library), patches, library).map(flowText).join('\n---\n');
}
