import { firstVersionOfKind } from '../schema/kinds.js';
import { at, isAbsent, isUnset } from '../validation/lookup.js';
import { TALOS_VALIDATION, type Rule } from '../validation/rule.js';

export const requiredSection: Rule = {
  id: 'required-section',
  code: 'invalid-machine-config',
  meaning: 'The config lacks `machine`, `cluster`, the endpoint or a certificate authority.',
  fix: 'add it; with generateType: none, data must be a whole config.',
  source: TALOS_VALIDATION,
  find({ legacy, role, talos }) {
    // Typed documents alone are a config for maintenance mode, which Talos takes.
    if (Object.keys(legacy).length === 0) return [];
    if (isAbsent(at(legacy, 'machine'))) return ['lacks machine'];
    const lacks = (path: string): string | false => isUnset(at(legacy, path)) && `lacks ${path}`;
    const isAbsentAt = (path: string): boolean => isAbsent(at(legacy, path));
    if (isAbsentAt('cluster')) return ['lacks cluster'];
    const hasAcceptedCAs = !isUnset(at(legacy, 'machine.acceptedCAs'));
    return [
      talos < firstVersionOfKind('KubeClusterConfig') &&
        isAbsentAt('cluster.controlPlane') &&
        'lacks cluster.controlPlane',
      role === 'worker' && !hasAcceptedCAs && lacks('machine.ca.crt'),
      role === 'controlplane' && lacks('machine.ca.key'),
      role === 'controlplane' &&
        !isAbsentAt('cluster.etcd') &&
        isAbsentAt('cluster.etcd.ca') &&
        'lacks cluster.etcd.ca',
    ];
  },
  examples: {
    fails: ['machine: {ca: {$patch: delete}}', 'cluster: {controlPlane: {$patch: delete}}'],
    passes: ['machine: {ca: {$patch: delete}, acceptedCAs: [{crt: AAAA}]}'],
  },
};
