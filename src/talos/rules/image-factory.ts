import { at, hasRepeat, isPresent, isUnset, textOf, textsOf } from '../validation/lookup.js';
import type { Rule } from '../validation/rule.js';

export const imageFactory: Rule = {
  id: 'image-factory',
  code: 'invalid-machine-config',
  meaning:
    "The community provider's `imageFactory` has an empty or repeated extension, half an overlay, or an unknown bootloader.",
  fix: 'correct it as the message says.',
  source: 'sidero-community/cluster-api-bootstrap-provider-talos, api/v1beta1/imagefactory_validation.go',
  find({ spec }) {
    const [extensions, overlay, bootloader] = ['extensions', 'overlay', 'bootloader'].map((key) =>
      at(spec, `imageFactory.${key}`),
    );
    const names = textsOf(extensions);
    return [
      (hasRepeat(names) || names.some((name) => !/^\S+$/.test(name))) &&
        'an extension that is empty, has a space or is repeated',
      isPresent(overlay) &&
        ['name', 'image'].some((key) => isUnset(at(overlay, key))) &&
        'an overlay without both name and image',
      !/^(|auto|dual-boot|grub|sd-boot)$/.test(textOf(bootloader) ?? '') &&
        'a bootloader other than auto, dual-boot, grub and sd-boot',
    ].map((fault) => fault && { field: 'imageFactory', says: `has an imageFactory with ${fault}` });
  },
  examples: {
    fails: [{ spec: { imageFactory: { extensions: ['a/b', 'a/b'] } } }],
    passes: [{ spec: { imageFactory: { extensions: ['a/b'], bootloader: 'grub' } } }],
  },
};
