import {
  DISK_EXPRESSION,
  durationOfAtLeast,
  MEMORY_EXPRESSION,
  formatted,
  HOST_AND_PORT,
  HTTP_URL,
  KEY_OF_32_BYTES,
  keyedBy,
  named,
  NATURAL,
  oneOf,
  PEM,
  SIZE,
  UINT32,
  url,
} from '../schema/formats.js';
import {
  embedded,
  FLAG,
  FREE_MAP,
  list,
  NAMED,
  optional,
  record,
  replaced,
  TEXT,
  TEXT_MAP,
  TEXTS,
  type Fields,
  type KindTable,
} from '../schema/shape.js';

const hasNoPath = (path: string): boolean => path === '' || path === '/';

const MANAGED_IN_ETC =
  /^([./]|(resolv\.conf|hosts|machine-id|extensions\.yaml|localtime|os-release|xattr\.conf)$|(apparmor(\.d)?|ca-certificates|cni|cri|iscsi|kubernetes|lvm|nvme|pki|selinux|ssl)(\/|$))/;

function container(): Fields {
  const path = named('an absolute path', /^\//);
  const mount = { 'destination*': path, options: list(oneOf('ro rw noexec nosuid nodev noatime rbind rshared')) };
  return {
    'name!*': named('1 to 63 lower-case letters, digits and hyphens', /^[a-z\d-]{1,63}$/),
    'image* workingDir': TEXT,
    'entrypoint args': TEXTS,
    environment: list(named('KEY=value', /=/)),
    runAs: record({ 'uid gid': optional(NATURAL) }),
    mounts: list(
      embedded({
        userVolume: record(mount, { 'name*': TEXT }),
        tmpfs: record(mount, { size: TEXT }),
        hostPath: record(mount, { 'source*': path }),
      }),
    ),
    security: record({
      profile: oneOf('restricted privileged'),
      capabilities: record({
        'add drop': list(named('a capability in upper case, without CAP_', /^(?!CAP_)[A-Z_]+$/)),
      }),
    }),
    network: record({ mode: oneOf('none host') }),
    resources: record({
      limits: record({
        cpu: formatted('size', 'millicores, such as 1500m', (text) => /^0*[1-9]\d*m$/.test(text)),
        memory: SIZE,
      }),
    }),
    dependsOn: record({ 'paths networks containers': TEXTS, time: FLAG }),
  };
}

export const SYSTEM_KINDS: KindTable = {
  'EventSinkConfig@5': () => ({ 'endpoint!*': HOST_AND_PORT }),
  'KmsgLogConfig@5': () => ({
    ...NAMED,
    'url*': url(
      'a tcp:// or udp:// URL with a port and no path',
      ({ scheme, port, path }) => /^(tcp|udp)$/.test(scheme) && port !== '' && hasNoPath(path),
    ),
  }),
  'SideroLinkConfig@5': () => ({
    'apiUrl*': url(
      'an https:// or grpc:// URL with no path',
      ({ scheme, path }) => /^(https|grpc)$/.test(scheme) && hasNoPath(path),
    ),
    uniqueToken: TEXT,
  }),
  'ExtensionServiceConfig@7': () => ({
    ...NAMED,
    configFiles: list(embedded({ 'content!* mountPath!*': TEXT }), 'mountPath'),
    environment: TEXTS,
  }),
  'WatchdogTimerConfig@7': () => ({ 'device!*': TEXT, timeout: durationOfAtLeast(10) }),
  'TrustedRootsConfig@8': () => ({ 'name! certificates!': TEXT }),
  'PCIDriverRebindConfig@10': () => ({ 'name! targetDriver!': TEXT }),
  'OOMConfig@12': () => ({
    'triggerExpression cgroupRankingExpression': MEMORY_EXPRESSION,
    sampleInterval: durationOfAtLeast(0),
    strictCgroupClassOrdering: FLAG,
  }),
  'RegistryAuthConfig@12': () => ({ ...NAMED, 'username password auth identityToken': TEXT }),
  'RegistryMirrorConfig@12': () => ({
    ...NAMED,
    endpoints: list(embedded({ 'url*': HTTP_URL, overridePath: FLAG })),
    skipFallback: FLAG,
  }),
  'RegistryTLSConfig@12': () => ({
    ...NAMED,
    clientIdentity: record({ 'cert* key*': PEM }),
    ca: PEM,
    insecureSkipVerify: FLAG,
  }),
  'EnvironmentConfig@13': () => ({ variables: keyedBy(named('the name of a variable', /^[a-z_]\w*$/i), TEXT) }),
  'ImageVerificationConfig@13': () => ({
    rules: list(
      replaced(
        embedded({
          'image*': TEXT,
          'skip deny': FLAG,
          keyless: record({ 'issuer* subject subjectRegex': TEXT }),
          publicKey: record({ 'certificate*': TEXT }),
        }),
      ),
      'image',
    ),
  }),
  'ContainerConfig@14': container,
  'CRIBaseRuntimeSpecConfig@14': () => ({ overrides: replaced(FREE_MAP) }),
  'CRICustomizationConfig@14': () => ({ 'name! content': TEXT }),
  'DiscoveryIdentityConfig@14': () => ({ 'clusterID*': TEXT, 'clusterSecret*': KEY_OF_32_BYTES }),
  'DiscoveryServiceConfig@14': () => ({
    ...NAMED,
    'endpoint*': url(
      'an http://, https:// or grpc:// URL',
      ({ scheme, host }) => /^(https?|grpc)$/.test(scheme) && host !== '',
    ),
  }),
  'EtcFileConfig@14': () => ({
    'name!*': formatted(
      'name',
      'a path relative to /etc that Talos does not manage',
      (text) => !MANAGED_IN_ETC.test(text),
    ),
    mode: UINT32,
    contents: TEXT,
  }),
  'ImageCacheConfig@14': () => ({ local: embedded({ enabled: FLAG }) }),
  'KernelModuleConfig@14': () => ({ ...NAMED, parameters: TEXTS }),
  'SecurityProfileConfig@14': () => ({ workloadIsolation: FLAG }),
  'SysctlConfig@14': () => ({ params: TEXT_MAP }),
  'SysfsConfig@14': () => ({ params: TEXT_MAP }),
  'UdevRulesConfig@14': () => ({ rules: TEXTS }),
  'UnattendedInstallConfig@14': () => ({
    reboot: FLAG,
    installer: embedded({ image: TEXT }),
    provisioning: embedded({ diskSelector: embedded({ 'match*': DISK_EXPRESSION }), wipe: FLAG }),
  }),
};
