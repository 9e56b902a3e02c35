import { at, documentsOf, isSet, isUnset, recordsAt } from '../validation/lookup.js';
import { TALOS_TYPES, type Rule } from '../validation/rule.js';

export const imageVerification: Rule = {
  id: 'image-verification',
  code: 'invalid-machine-config',
  meaning:
    'A rule of an ImageVerificationConfig needs exactly one of `skip`, `deny`, `keyless` and `publicKey`, and `keyless` needs a subject.',
  fix: 'correct it as the message says.',
  source: `${TALOS_TYPES}/security/image_verification.go`,
  since: 13,
  find: ({ config }) =>
    recordsAt(documentsOf(config, 'ImageVerificationConfig')[0], 'rules').flatMap(({ where, value }) => {
      const ways = ['skip', 'deny', 'keyless', 'publicKey'].map((key) => at(value, key));
      const lacksSubject =
        isSet(value.keyless) && ['subject', 'subjectRegex'].every((key) => isUnset(at(value.keyless, key)));
      return [
        (ways.every(isUnset) || ways.filter(isSet).length > 1) &&
          `has not exactly one of skip, deny, keyless and publicKey at ${where} of ImageVerificationConfig`,
        lacksSubject && `has no subject at ${where}.keyless of ImageVerificationConfig`,
      ];
    }),
  examples: {
    fails: [
      {
        talosVersion: 'v1.13',
        patches: ['{apiVersion: v1alpha1, kind: ImageVerificationConfig, rules: [{image: a/b}]}'],
      },
    ],
    passes: [
      {
        talosVersion: 'v1.13',
        patches: ['{apiVersion: v1alpha1, kind: ImageVerificationConfig, rules: [{image: a/b, skip: true}]}'],
      },
    ],
  },
};
