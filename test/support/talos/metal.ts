import { check } from '../../../src/index.js';
import { controlPlane, metal, sidero, worker } from '../configs.js';
import { stream } from '../streams.js';

export const DISK = 'machine: {install: {disk: /dev/sda}}';

/** A machine on Sidero whose Server is in view, so that nothing is in doubt. */
export function onMetal(type, spec) {
  const holder =
    type === 'controlplane'
      ? controlPlane(spec)
      : `${worker(spec)}      infrastructureRef: {kind: MetalMachineTemplate, name: m}\n`;
  return stream(holder, metal({ serverRef: { name: 's' } }), sidero('Server', 's'));
}

const PROVIDERS = { 'v1.11': 'v0.6.11', 'v1.12': 'v0.6.11', 'v1.13': 'v0.6.12' };

/** The errors that `talosctl validate` of that version should share, for these patches on a metal machine. */
export function refusalsOf(type, patches, talosVersion = 'v1.12') {
  const options = { providerVersion: PROVIDERS[talosVersion], ignore: ['node-cannot-start', 'generate-type'] };
  const { findings } = check(onMetal(type, { talosVersion, strategicPatches: [DISK, ...patches] }), options);
  return findings.filter(({ severity }) => severity === 'error');
}
