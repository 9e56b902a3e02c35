import { keysOf } from '../validation/lookup.js';
import { componentSettings, type Component } from '../validation/sections.js';
import { TALOS_MACHINED, type Rule } from '../validation/rule.js';

const DENIED: Readonly<Record<Component, string>> = {
  kubelet: 'bootstrap-kubeconfig kubeconfig container-runtime container-runtime-endpoint config cert-dir',
  apiServer: `etcd-servers client-ca-file requestheader-client-ca-file proxy-client-cert-file proxy-client-key-file
    encryption-provider-config etcd-cafile etcd-certfile etcd-keyfile kubelet-client-certificate kubelet-client-key
    service-account-key-file service-account-signing-key-file tls-cert-file tls-private-key-file tls-min-version@14`,
  controllerManager: `cluster-signing-cert-file cluster-signing-key-file authentication-kubeconfig authorization-kubeconfig
    root-ca-file service-account-private-key-file`,
  scheduler: 'kubeconfig authentication-kubeconfig authorization-kubeconfig config',
  etcd: `name auto-tls peer-auto-tls data-dir listen-peer-urls listen-client-urls client-cert-auth cert-file key-file
    trusted-ca-file peer-client-cert-auth peer-cert-file peer-key-file peer-trusted-ca-file listen-client-http-urls@14
    feature-gates@14 watch-progress-notify-interval@14 tls-min-version@14`,
};

export const deniedArgument: Rule = {
  code: 'node-cannot-start',
  meaning: '`extraArgs` has a flag that Talos manages. It does not start that program.',
  fix: 'remove the flag.',
  source: `${TALOS_MACHINED}/controllers/k8s and system/services/etcd.go`,
  find: (node) =>
    componentSettings(node, 'extraArgs').flatMap((setting) => {
      const denied = DENIED[setting.component].split(/\s+/);
      return keysOf(setting.value).map(
        (flag) =>
          (denied.includes(flag) || (node.talos >= 14 && denied.includes(`${flag}@14`))) &&
          `has ${setting.nameOf(flag)}, a flag that Talos manages`,
      );
    }),
};
