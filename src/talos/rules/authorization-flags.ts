import { at, isSet, keysOf } from '../validation/lookup.js';
import { TALOS_TYPES, type Rule } from '../validation/rule.js';
import { settingsAt } from '../validation/sections.js';

export const authorizationFlags: Rule = {
  id: 'authorization-flags',
  code: 'invalid-machine-config',
  meaning: "The API server gets a flag that Talos's own authentication or authorization config replaces.",
  fix: 'set it in authorizationConfig, or from 1.14 in KubeAuthorizerConfig or KubeAuthenticationConfig.',
  source: `${TALOS_TYPES}/v1alpha1/v1alpha1_apiserverconfig.go`,
  find: (node) =>
    settingsAt(node, 'cluster.apiServer.extraArgs', 'KubeAPIServerConfig', 'extraArgs').flatMap((setting) => {
      const isLegacy = setting.document === node.legacy;
      if (isLegacy && !isSet(at(node.legacy, 'cluster.apiServer.authorizationConfig'))) return [];
      const denied = isLegacy
        ? /^authorization-(mode$|webhook-)/
        : /^(anonymous-auth|oidc-|authentication-config|authorization-(config|mode|webhook-))/;
      return keysOf(setting.value).map(
        (flag) => denied.test(flag) && `has ${setting.nameOf(flag)} beside the config that replaces it`,
      );
    }),
  examples: {
    fails: [
      {
        role: 'controlplane',
        patches: [
          'cluster: {apiServer: {extraArgs: {authorization-mode: Node}, authorizationConfig: [{type: Node, name: a}]}}',
        ],
      },
    ],
    passes: [{ role: 'controlplane', patches: ['cluster: {apiServer: {extraArgs: {authorization-mode: Node}}}'] }],
  },
};
