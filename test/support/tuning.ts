// The tests start Helm, kubectl and an API server thousands of times. These settings spare them work that no test
// looks at. TALOS_HASH_STOCK=1 leaves them all out, so that the programs run as they do for a user.
const unlessStock = (tuned, stock = {}) => (process.env.TALOS_HASH_STOCK === '1' ? stock : tuned);

/** A Go program that ends within moments gains nothing from more threads, or from collecting its garbage early. */
export const GO_ENV = unlessStock({ GOGC: '400', GOMAXPROCS: '1' });

/**
 * Helm and kubectl spend a third of their start on unpacking kubectl's help texts. The French catalogue holds only a
 * few, so messages stay English. LANGUAGE keeps those of other programs so.
 */
export const CLIENT_ENV = unlessStock({ LANG: 'fr_FR.UTF-8', LANGUAGE: 'en' });

/** Helm would download the server's schemas, only to leave the validation to the server. */
export const helmWords = (words) =>
  ['install', 'upgrade'].includes(words[0]) ? [...words, ...unlessStock(['--disable-openapi-validation'], [])] : words;

/** A server shares its cores with the tests, so its threads would only wait for each other. */
export const SERVER_ENV = unlessStock({ GOGC: '600', GOMAXPROCS: '1' });

const UNUSED_APIS = [
  'autoscaling/v1',
  'autoscaling/v2',
  'policy/v1',
  ...[
    'certificates',
    'coordination',
    'events',
    'flowcontrol.apiserver',
    'node',
    'resource',
    'scheduling',
    'storage',
  ].map((group) => `${group}.k8s.io/v1`),
];

/** Each of these watches one of the unused APIs, or judges only Pods and volumes. */
const UNUSED_ADMISSION = [
  'CertificateApproval',
  'CertificateSigning',
  'CertificateSubjectRestriction',
  'ClusterTrustBundleAttest',
  'DefaultIngressClass',
  'DefaultStorageClass',
  'LimitRanger',
  'PersistentVolumeClaimResize',
  'PodSecurity',
  'PodTopologyLabels',
  'Priority',
  'ResourceQuota',
  'RuntimeClass',
  'StorageObjectInUseProtection',
];

export const SERVER_FLAGS = unlessStock({
  'runtime-config': UNUSED_APIS.map((api) => `${api}=false`).join(),
  'disable-admission-plugins': UNUSED_ADMISSION.join(),
  'feature-gates': 'APIServerIdentity=false',
  'watch-cache': false,
  'etcd-count-metric-poll-period': '0',
});
