// Checked against k0sproject/k0smotron v2.1.0: k0s_controlplane_controller.go, helper.go, inplace.go and scale.go in
// internal/controller/controlplane/, and the conversion in api/bootstrap/v1beta1/.
import { getIn, objectAt, setIn, stringAt } from '../../lib/json.js';
import { CONTROL_PLANE_GROUP } from '../../lib/kube/groups.js';
import { HARMLESS_IN_CONTROL_PLANE, INFRASTRUCTURE_REFS } from '../control-plane-spec.js';
import type { PoolKind } from '../kind.js';
import { fixedStrategy } from '../rollout.js';
import { sizeOf } from '../settings.js';

export const k0sControlPlane: PoolKind = {
  kind: 'K0sControlPlane',
  group: CONTROL_PLANE_GROUP,
  plural: 'k0scontrolplanes',
  category: 'control-plane',
  versionPath: ['spec', 'version'],
  read({ value }) {
    const [spec, size] = [objectAt(value, 'spec'), sizeOf(value)];
    const updateStrategy = stringAt(spec, 'updateStrategy') || 'InPlace';
    const deletesFirst = updateStrategy === 'RecreateDeleteFirst' && (size.replicas ?? 1) >= 3;
    // In v1beta1, this field also chooses the provisioner.
    const usesIgnition = Boolean(getIn(spec, 'k0sConfigSpec', 'ignition'));
    return [
      {
        type: 'control-plane',
        spec: usesIgnition ? setIn(spec, ['k0sConfigSpec', 'provisioner', 'type'], 'ignition') : spec,
        ...size,
        strategy: fixedStrategy(deletesFirst ? 0 : 1),
        // InPlace covers the version alone. Any other change replaces machines under every strategy.
        updatedInPlace: updateStrategy === 'InPlace' ? ['version'] : [],
      },
    ];
  },
  templates: INFRASTRUCTURE_REFS,
  fields: {
    replace: ['version', 'k0sConfigSpec'],
    // These are compared only for a Machine that an older k0smotron made.
    mayReplace: ['k0sConfigSpec.k0s.spec.api', 'k0sConfigSpec.k0s.spec.storage'],
    // k0s applies its ClusterConfig to the running cluster.
    update: ['k0sConfigSpec.k0s'],
    harmless: [...HARMLESS_IN_CONTROL_PLANE, 'updateStrategy', 'kubeconfigSecretMetadata'],
    moved: {
      'k0sConfigSpec.preStartCommands': 'k0sConfigSpec.preK0sCommands',
      'k0sConfigSpec.postStartCommands': 'k0sConfigSpec.postK0sCommands',
      'k0sConfigSpec.ignition': 'k0sConfigSpec.provisioner.ignition',
      'k0sConfigSpec.customUserDataRef': 'k0sConfigSpec.provisioner.customUserDataRef',
    },
    defaults: {
      'k0sConfigSpec.k0sInstallDir': '/usr/local/bin',
      'k0sConfigSpec.useSystemHostname': false,
      'k0sConfigSpec.provisioner.type': 'cloud-config',
      'k0sConfigSpec.provisioner.platform': 'linux',
      'k0sConfigSpec.tunneling.enabled': false,
      'k0sConfigSpec.tunneling.mode': 'tunnel',
      'k0sConfigSpec.tunneling.serverNodePort': 31700,
      'k0sConfigSpec.tunneling.tunnelingNodePort': 31443,
    },
  },
  machines: 'machines',
};
