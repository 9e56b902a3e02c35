import type { RuleId } from '../../lib/findings/rules.js';
import type { Rule } from '../validation/rule.js';
import { address } from './address.js';
import { addressInClusterSubnet } from './address-in-cluster-subnet.js';
import { argumentName } from './argument-name.js';
import { authorizationFlags } from './authorization-flags.js';
import { bondOptions } from './bond-options.js';
import { choice } from './choice.js';
import { clusterNetwork } from './cluster-network.js';
import { clusterSubnet } from './cluster-subnet.js';
import { cniOptions } from './cni-options.js';
import { configAheadOfImage } from './config-ahead-of-image.js';
import { controlPlaneOnly } from './control-plane-only.js';
import { deniedArgument } from './denied-argument.js';
import { dependentFields } from './dependent-fields.js';
import { discovery } from './discovery.js';
import { encoding } from './encoding.js';
import { encryptedDns } from './encrypted-dns.js';
import { encryptionKeys } from './encryption-keys.js';
import { exclusiveFields } from './exclusive-fields.js';
import { expression } from './expression.js';
import { fileMustExist } from './file-must-exist.js';
import { fileOperation } from './file-operation.js';
import { fileOutsideVar } from './file-outside-var.js';
import { firewall } from './firewall.js';
import { generateType } from './generate-type.js';
import { hostDns } from './host-dns.js';
import { hostnameChoice } from './hostname-choice.js';
import { hostnameSource } from './hostname-source.js';
import { imageFactory } from './image-factory.js';
import { imageTag } from './image-tag.js';
import { imageVerification } from './image-verification.js';
import { installDisk } from './install-disk.js';
import { interfaceAddressing } from './interface-addressing.js';
import { interfaceIdentity } from './interface-identity.js';
import { kernelArguments } from './kernel-arguments.js';
import { kubeletEviction } from './kubelet-eviction.js';
import { kubeletField } from './kubelet-field.js';
import { kubeletImageGc } from './kubelet-image-gc.js';
import { kubeletLabel } from './kubelet-label.js';
import { kubeletMount } from './kubelet-mount.js';
import { kubeletPolicy } from './kubelet-policy.js';
import { kubeletProtectedField } from './kubelet-protected-field.js';
import { kubeletReservation } from './kubelet-reservation.js';
import { kubeletShutdown } from './kubelet-shutdown.js';
import { kubeletTaint } from './kubelet-taint.js';
import { kubernetesVersion } from './kubernetes-version.js';
import { label } from './label.js';
import { legacyConflict } from './legacy-conflict.js';
import { linkInBothForms } from './link-in-both-forms.js';
import { linkMembers } from './link-members.js';
import { name } from './name.js';
import { noUplink } from './no-uplink.js';
import { number } from './number.js';
import { partitionOrder } from './partition-order.js';
import { persist } from './persist.js';
import { podSecurityLevel } from './pod-security-level.js';
import { portRanges } from './port-ranges.js';
import { redactedSecret } from './redacted-secret.js';
import { repeatedEntry } from './repeated-entry.js';
import { repeatedExemption } from './repeated-exemption.js';
import { requiredField } from './required-field.js';
import { requiredSection } from './required-section.js';
import { size } from './size.js';
import { unfilledVariable } from './unfilled-variable.js';
import { unknownKey } from './unknown-key.js';
import { unloadable } from './unloadable.js';
import { url } from './url.js';
import { userDataSize } from './user-data-size.js';
import { volumeProvisioning } from './volume-provisioning.js';
import { workerReservedLabel } from './worker-reserved-label.js';
import { workerTaints } from './worker-taints.js';
import { workerVip } from './worker-vip.js';

export const RULES: Readonly<Record<RuleId, Rule>> = {
  'unknown-key': unknownKey,
  unloadable,
  address,
  url,
  choice,
  number,
  size,
  name,
  label,
  encoding,
  expression,
  'required-field': requiredField,
  'required-section': requiredSection,
  'control-plane-only': controlPlaneOnly,
  'worker-vip': workerVip,
  'interface-identity': interfaceIdentity,
  'interface-addressing': interfaceAddressing,
  'link-members': linkMembers,
  'bond-options': bondOptions,
  'install-disk': installDisk,
  'kernel-arguments': kernelArguments,
  'partition-order': partitionOrder,
  'encryption-keys': encryptionKeys,
  'repeated-entry': repeatedEntry,
  'kubelet-protected-field': kubeletProtectedField,
  discovery,
  'cni-options': cniOptions,
  'exclusive-fields': exclusiveFields,
  'dependent-fields': dependentFields,
  'host-dns': hostDns,
  'authorization-flags': authorizationFlags,
  persist,
  'hostname-choice': hostnameChoice,
  'port-ranges': portRanges,
  'volume-provisioning': volumeProvisioning,
  'image-verification': imageVerification,
  'cluster-network': clusterNetwork,
  'encrypted-dns': encryptedDns,
  'legacy-conflict': legacyConflict,
  'hostname-source': hostnameSource,
  'generate-type': generateType,
  'image-factory': imageFactory,
  'file-operation': fileOperation,
  'file-outside-var': fileOutsideVar,
  'file-must-exist': fileMustExist,
  'kubelet-label': kubeletLabel,
  'kubelet-taint': kubeletTaint,
  'denied-argument': deniedArgument,
  'argument-name': argumentName,
  'kubelet-field': kubeletField,
  'kubelet-policy': kubeletPolicy,
  'kubelet-image-gc': kubeletImageGc,
  'kubelet-shutdown': kubeletShutdown,
  'kubelet-eviction': kubeletEviction,
  'kubelet-reservation': kubeletReservation,
  'kubelet-mount': kubeletMount,
  'repeated-exemption': repeatedExemption,
  'pod-security-level': podSecurityLevel,
  'cluster-subnet': clusterSubnet,
  'address-in-cluster-subnet': addressInClusterSubnet,
  'config-ahead-of-image': configAheadOfImage,
  'image-tag': imageTag,
  'kubernetes-version': kubernetesVersion,
  'user-data-size': userDataSize,
  firewall,
  'unfilled-variable': unfilledVariable,
  'redacted-secret': redactedSecret,
  'link-in-both-forms': linkInBothForms,
  'no-uplink': noUplink,
  'worker-taints': workerTaints,
  'worker-reserved-label': workerReservedLabel,
};
