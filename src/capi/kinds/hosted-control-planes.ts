// Control planes that run as pods of the management cluster. They have no machines, so they hold no pool, and no field
// of theirs replaces one. Their version still limits that of the workers.
import { CONTROL_PLANE_GROUP } from '../../lib/kube/groups.js';
import type { PoolKind } from '../kind.js';

const hosted = (kind: string, plural: string): PoolKind => ({
  kind,
  group: CONTROL_PLANE_GROUP,
  plural,
  category: 'control-plane',
  versionPath: ['spec', 'version'],
  read: () => [],
  templates: [],
  fields: { replace: [], harmless: [] },
  machines: 'none',
});

/** Checked against clastix/cluster-api-control-plane-provider-kamaji v0.20.0: its CRD, and controllers/. */
export const kamajiControlPlane = hosted('KamajiControlPlane', 'kamajicontrolplanes');

/** Checked against k0sproject/k0smotron v2.1.0: internal/controller/controlplane/k0smotron_controlplane_controller.go. */
export const k0smotronControlPlane = hosted('K0smotronControlPlane', 'k0smotroncontrolplanes');
