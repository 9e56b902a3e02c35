import { lazy } from '../../lib/collections.js';

/** The type of each field of Kubernetes 1.36's KubeletConfiguration, in the words of a message. */
const FIELDS_BY_TYPE = {
  'true or false': `enableServer rotateCertificates serverTLSBootstrap enableDebuggingHandlers enableContentionProfiling cgroupsPerQOS
    singleProcessOOMKill runOnce cpuCFSQuota serializeImagePulls mergeDefaultEvictionSettings enableControllerAttachDetach
    protectKernelDefaults makeIPTablesUtilChains failSwapOn kernelMemcgNotification enableSystemLogHandler enableSystemLogQuery
    enableProfilingHandler enableDebugFlagsHandler seccompDefault registerNode localStorageCapacityIsolation failCgroupV1`,
  'a number without quotes': `port readOnlyPort registryPullQPS registryBurst eventRecordQPS eventBurst healthzPort oomScoreAdj
    nodeLeaseDurationSeconds imageGCHighThresholdPercent imageGCLowThresholdPercent maxPods nodeStatusMaxImages kubeAPIQPS
    kubeAPIBurst maxParallelImagePulls evictionMaxPodGracePeriod podsPerCore iptablesMasqueradeBit iptablesDropBit
    containerLogMaxFiles containerLogMaxWorkers podPidsLimit maxOpenFiles memoryThrottlingFactor`,
  'a duration such as 30s': `syncFrequency fileCheckFrequency httpCheckFrequency streamingConnectionIdleTimeout
    nodeStatusUpdateFrequency nodeStatusReportFrequency imageMinimumGCAge imageMaximumGCAge volumeStatsAggPeriod
    cpuManagerReconcilePeriod runtimeRequestTimeout cpuCFSQuotaPeriod evictionPressureTransitionPeriod
    containerLogMonitorInterval shutdownGracePeriod shutdownGracePeriodCriticalPods`,
  text: `apiVersion kind staticPodPath podLogsDir staticPodURL address tlsCertFile tlsPrivateKeyFile tlsMinVersion healthzBindAddress
    clusterDomain kubeletCgroups systemCgroups cgroupRoot cgroupDriver cpuManagerPolicy memoryManagerPolicy topologyManagerPolicy
    topologyManagerScope hairpinMode podCIDR resolvConf contentType containerLogMaxSize reservedSystemCPUs
    showHiddenMetricsForVersion systemReservedCgroup kubeReservedCgroup volumePluginDir providerID containerRuntimeEndpoint
    imageServiceEndpoint configMapAndSecretChangeDetectionStrategy memoryReservationPolicy imagePullCredentialsVerificationPolicy`,
  'a list': `tlsCipherSuites tlsCurvePreferences preloadedImagesVerificationAllowlist clusterDNS enforceNodeAllocatable
    allowedUnsafeSysctls shutdownGracePeriodByPodPriority reservedMemory registerWithTaints`,
  'a mapping':
    'authentication authorization userNamespaces staticPodURLHeader memorySwap tracing crashLoopBackOff logging',
  'a mapping to text, with numbers in quotes': `cpuManagerPolicyOptions topologyManagerPolicyOptions qosReserved evictionHard evictionSoft
    evictionSoftGracePeriod evictionMinimumReclaim systemReserved kubeReserved defaultPodSysctls`,
  'a mapping to true or false': 'featureGates',
};

export type KubeletType = keyof typeof FIELDS_BY_TYPE;

export const kubeletFields = lazy(
  (): ReadonlyMap<string, KubeletType> =>
    new Map(
      Object.entries(FIELDS_BY_TYPE).flatMap(([type, names]) =>
        names.split(/\s+/).map((name) => [name, type as KubeletType]),
      ),
    ),
);
