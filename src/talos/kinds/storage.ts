import { hasChildren } from '../../lib/json.js';
import {
  between,
  DISK_EXPRESSION,
  durationOfAtLeast,
  enumeration,
  named,
  NATURAL,
  oneOf,
  SIZE,
  SIZE_OR_SHARE,
  VOLUME_EXPRESSION,
} from '../schema/formats.js';
import {
  checkedIf,
  embedded,
  FLAG,
  INTEGER,
  list,
  optional,
  record,
  TEXT,
  TEXTS,
  type Fields,
  type KindTable,
  type Shape,
} from '../schema/shape.js';

const PARTITION_NAME = named('1 to 34 letters, digits and hyphens', /^[a-z\d-]{1,34}$/i);
const lvmName = (most: number): Shape =>
  named(`1 to ${most} letters, digits, "-" and "_"`, new RegExp(`^[\\w-]{1,${most}}$`));
const volumeSelector = (): Fields => ({ volumeSelector: embedded({ 'match*': VOLUME_EXPRESSION }) });
const xfs = (): Fields => ({ 'xfs@14': record({ minAllocationGroupSize: SIZE }) });

/** The ways to unlock an encrypted volume, which the v1alpha1 document has too. */
export const keySources = (tpm: Fields = {}): Fields => ({
  'slot!': INTEGER,
  static: record({ passphrase: TEXT }),
  nodeID: record(),
  kms: record({ 'endpoint!': TEXT }),
  tpm: record({ checkSecurebootStatusOnEnroll: FLAG }, tpm),
});

function volume(): Fields {
  const key = embedded(keySources({ options: record({ pcrs: list(between(0, 23)) }) }), { lockToState: FLAG });
  const encryption = embedded({
    'provider*': enumeration('luks2'),
    'keys*': list(key),
    cipher: TEXT,
    'keySize blockSize': NATURAL,
    options: TEXTS,
    'allowDiscards@14': FLAG,
  });
  return {
    'name!*': PARTITION_NAME,
    provisioning: embedded({
      diskSelector: embedded({ match: DISK_EXPRESSION }),
      grow: FLAG,
      minSize: SIZE,
      maxSize: SIZE_OR_SHARE,
    }),
    encryption: checkedIf(encryption, (value) => hasChildren(value) && value.provider !== 'none'),
  };
}

const upkeep = (): Fields => ({
  'trim@14': record({ enabled: FLAG, interval: durationOfAtLeast(0) }),
  'scrub@14': record({ enabled: FLAG, interval: durationOfAtLeast(10) }),
});

export const STORAGE_KINDS: KindTable = {
  'VolumeConfig@8': () => ({
    ...volume(),
    ...upkeep(),
    'name!*': oneOf('STATE EPHEMERAL IMAGECACHE ETCD@14 CRI@14 KUBELET@14 LOG@14'),
    'mount@13': embedded({ 'secure disableAccessTime@14': FLAG }),
    'filesystem@14': embedded(xfs()),
  }),
  'UserVolumeConfig@10': () => ({
    ...volume(),
    ...upkeep(),
    'volumeType@12': enumeration('partition disk directory'),
    filesystem: embedded({ type: enumeration('none xfs ext4 btrfs@14'), projectQuotaSupport: FLAG }, xfs()),
    'mount@13': embedded({ 'disableAccessTime secure': FLAG }),
  }),
  'ExistingVolumeConfig@11': () => ({
    ...upkeep(),
    'name!*': named('letters, digits and hyphens', /^[a-z\d-]+$/i),
    discovery: embedded(volumeSelector()),
    mount: embedded({ 'readOnly disableAccessTime@13 secure@13': FLAG }),
  }),
  'RawVolumeConfig@11': volume,
  'SwapVolumeConfig@11': volume,
  'ZswapConfig@11': () => ({ maxPoolPercent: optional(between(0, 100)), shrinkerEnabled: FLAG }),
  'ExternalVolumeConfig@13': () => ({
    'name!*': PARTITION_NAME,
    'filesystemType*': enumeration('virtiofs'),
    mount: embedded({ 'readOnly disableAccessTime secure': FLAG, 'virtiofs*': record({ 'tag*': TEXT }) }),
  }),
  'FilesystemScrubConfig@14': () => ({ interval: durationOfAtLeast(10) }),
  'FilesystemTrimConfig@14': () => ({ interval: durationOfAtLeast(0) }),
  'LVMLogicalVolumeConfig@14': () => ({
    'name!*': lvmName(63),
    type: enumeration('linear raid0 raid1 raid10'),
    mirrors: optional(between(1, Infinity)),
    stripes: optional(between(2, Infinity)),
    provisioning: embedded({ 'volumeGroup*': TEXT, minSize: SIZE, 'maxSize*': SIZE_OR_SHARE }),
  }),
  'LVMVolumeGroupConfig@14': () => ({ 'name!*': lvmName(63), provisioning: embedded(volumeSelector()) }),
  'RAIDArrayConfig@14': () => ({
    'name!*': lvmName(32),
    level: enumeration('raid1'),
    metadata: enumeration('1.0 1.2'),
    provisioning: embedded(volumeSelector()),
  }),
};
