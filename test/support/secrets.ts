/** Made up, and like nothing that is known to be a token. */
export const VALUE = 'example-0123456789';
export const SCHEMATIC = '376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba';

const auth = (fields) => `machine: {registries: {config: {r.example.com: {auth: {${fields}}}}}}`;
const inline = (manifest) => JSON.stringify({ cluster: { inlineManifests: [{ name: 'm', contents: manifest }] } });
const service = (name, variable) =>
  `{apiVersion: v1alpha1, kind: ExtensionServiceConfig, name: ${name}, environment: [${variable}]}`;
const pod = (container) => `machine: {pods: [{spec: {containers: [${container}]}}]}`;

/** Strategic patches, by the worst that each holds. Every output is held to this one table. */
export const CASES = Object.entries({
  credential: [
    `machine: {token: ${VALUE}}`,
    `machine: {ca: {key: ${VALUE}}}`,
    `cluster: {secretboxEncryptionSecret: ${VALUE}}`,
    `cluster: {extraManifestHeaders: {Authorization: Bearer ${VALUE}}}`,
    `cluster: {extraManifestHeaders: {X-Gate: ${VALUE}}}`,
    `cluster: {extraManifests: ["https://me:${VALUE}@example.com/m"]}`,
    auth(`password: ${VALUE}`),
    auth(`identityToken: ${VALUE}`),
    auth(`username: u, password:${VALUE}`),
    auth(`password: !${VALUE} `),
    auth(`password: &${VALUE} `),
    `machine: {ca: {key:${VALUE}}}`,
    `machine:\n  token: !${VALUE}!`,
    `machine: {type: worker} # was token: ${VALUE}`,
    `machine: {env: {AWS_SECRET_ACCESS_KEY: ${VALUE}}}`,
    `machine: {env: {DB_PASS: ${VALUE}}}`,
    `machine: {env: {https_proxy: "http://me:${VALUE}@proxy.example.com"}}`,
    service('a', `TS_AUTHKEY=${VALUE}`),
    service('b', `TUNNEL_TOKEN=${VALUE}`),
    pod(`{args: [--token, ${VALUE}]}`),
    pod(`{args: [--token=${VALUE}]}`),
    pod(`{command: [sh, -c, "join --token ${VALUE}"]}`),
    pod(`{env: [{name: API_KEY, value: ${VALUE}}]}`),
    `machine: {kubelet: {extraArgs: {token: ${VALUE}}}}`,
    `machine: {install: {extraKernelArgs: ["siderolink.api=https://h?jointoken=${VALUE}"]}}`,
    `machine: {files: [{op: create, path: /var/a, content: 'password = "${VALUE}"'}]}`,
    `machine: {files: [{op: create, path: /var/b, content: "-----BEGIN EC PRIVATE KEY-----\\n${VALUE}"}]}`,
    `machine: {nodeAnnotations: {a: tskey-${VALUE}}}`,
    `machine: {systemDiskEncryption: {state: {keys: [{static: {passphrase: ${VALUE}}}]}}}`,
    inline(`apiVersion: v1\nkind: Secret\nstringData:\n  region: ${VALUE}\n`),
    inline(`kind: Namespace\n---\n{kind: List, items: [{kind: Secret, data: {a: ${VALUE}}}]}\n`),
    `- {op: add, path: /cluster/token, value: ${VALUE}}`,
  ],
  opaque: [
    `cluster: {id: ${VALUE}}`,
    `machine: {env: {UNHEARD_OF: ${VALUE}}}`,
    service('c', `UNHEARD_OF=${VALUE}`),
    `machine: {files: [{op: create, path: /var/c, content: ${VALUE}}]}`,
    `machine: {nodeAnnotations: {a: ${VALUE}abcdefghijklmnop}}`,
    `machine: {install: {extraKernelArgs: ["talos.config=https://h/c?t=${VALUE}"]}}`,
    auth(`username: ${VALUE}`),
    pod(`{args: [${VALUE}]}`),
  ],
  plain: [
    'machine: {env: {LOG_LEVEL: debug}}',
    'machine: {env: {no_proxy: "localhost,10.0.0.0/8"}}',
    service('d', 'LOG_LEVEL=debug'),
    `machine: {install: {image: "factory.talos.dev/metal-installer/${SCHEMATIC}:v1.11.5"}}`,
    `machine: {nodeAnnotations: {from: "https://factory.talos.dev/image/${SCHEMATIC}/v1.11.5/nocloud-amd64.raw.xz"}}`,
    `machine: {kubelet: {image: "ghcr.io/siderolabs/kubelet:v1.34.1@sha256:${SCHEMATIC}"}}`,
    'machine: {kubelet: {extraArgs: {rotate-server-certificates: "true", tls-private-key-file: /var/k.pem}}}',
    'machine: {kubelet: {extraConfig: {registerWithTaints: [{key: gpu, effect: NoSchedule}]}}}',
    'cluster: {extraManifestHeaders: {Accept: application/yaml}}',
    pod('{env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: join, key: token}}}]}'),
    'machine: {install: {disk: /dev/sda}}',
  ],
}).flatMap(([secrecy, patches]) => patches.map((patch) => [secrecy, patch]));
