import type { JsonObject } from '../../lib/json.js';
import { isAddress } from '../values/addresses.js';
import { headerOf } from '../schema/documents.js';
import { at, isPresent, isSet, textOf, textsOf, type Found } from './lookup.js';
import { secondsOf } from '../values/quantities.js';

/** The fields of the v1alpha1 document that each kind replaces. The document's presence is enough, whatever it sets. */
const REPLACED: Readonly<Record<string, string>> = {
  HostnameConfig: 'machine.network.hostname machine.features.stableHostname',
  ResolverConfig: 'machine.network.searchDomains machine.network.nameservers machine.network.disableSearchDomain',
  TimeSyncConfig: 'machine.time.disabled machine.time.servers machine.time.bootTimeout',
  KubeSpanConfig: 'machine.network.kubespan',
  CRIBaseRuntimeSpecConfig: 'machine.baseRuntimeSpecOverrides',
  DiscoveryIdentityConfig: 'cluster.id cluster.secret',
  DiscoveryServiceConfig: 'cluster.discovery',
  ImageCacheConfig: 'machine.features.imageCache',
  KubeAdmissionControlConfig: 'cluster.apiServer.admissionControl',
  KubeAggregatorCAConfig: 'cluster.aggregatorCA',
  KubeAPIServerCAConfig: 'cluster.ca',
  KubeAPIServerConfig: 'cluster.apiServer cluster.controlPlane.localAPIServerPort',
  KubeAuditPolicyConfig: 'cluster.apiServer.auditPolicy',
  KubeAuthorizerConfig: 'cluster.apiServer.admissionControl',
  KubeClusterConfig: 'cluster.clusterName cluster.controlPlane.endpoint',
  KubeControllerManagerConfig: 'cluster.controllerManager machine.controlPlane.controllerManager',
  KubeCoreDNSConfig: 'cluster.coreDNS',
  KubeCredentialProviderConfig: 'machine.kubelet',
  KubeEtcdEncryptionConfig: 'cluster.secretboxEncryptionSecret cluster.aescbcEncryptionSecret',
  KubeFlannelCNIConfig: 'cluster.network',
  KubeletConfig: 'machine.kubelet',
  KubeNetworkConfig: 'cluster.network',
  KubeNodeConfig: `cluster.allowSchedulingOnControlPlanes cluster.allowSchedulingOnMasters machine.kubelet.skipNodeRegistration
    machine.kubelet.registerWithFQDN machine.kubelet.nodeIP machine.nodeLabels machine.nodeAnnotations machine.nodeTaints`,
  KubePrismConfig: 'machine.features.kubePrism',
  KubeProxyConfig: 'cluster.proxy',
  KubeSchedulerConfig: 'cluster.scheduler machine.controlPlane.scheduler',
  KubeServiceAccountConfig: 'cluster.serviceAccount',
  KubeTalosAPIAccessConfig: 'machine.features.kubernetesTalosAPIAccess',
  UnattendedInstallConfig: 'machine.install',
};

/** The fields that may not stand beside this document. */
export function conflictsOf(document: JsonObject): string[] {
  const [kind, name] = [headerOf(document, 'kind'), headerOf(document, 'name')];
  if (kind === 'VolumeConfig') {
    const encrypts =
      /^(STATE|EPHEMERAL)$/.test(name) && /^luks2$/i.test(textOf(at(document, 'encryption.provider')) ?? '');
    return encrypts ? [`machine.systemDiskEncryption.${name.toLowerCase()}`] : [];
  }
  const fields = Object.hasOwn(REPLACED, kind) ? (REPLACED[kind] as string).split(/\s+/) : [];
  return kind === 'ResolverConfig' && isSet(document.hostDNS) ? [...fields, 'machine.features.hostDNS'] : fields;
}

/** Whether Talos takes such a field for set. For most it is enough that it is written. */
export function countsAsSet(field: string, value: Found): boolean {
  if (field.endsWith('.nameservers')) return textsOf(value).some(isAddress);
  if (field.endsWith('.bootTimeout')) return Math.abs(secondsOf(textOf(value) ?? '')) > 0;
  return /\.(stableHostname|disableSearchDomain|disabled)$/.test(field) ? isSet(value) : isPresent(value);
}
