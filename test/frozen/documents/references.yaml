# A spec that names another template is hashed with the new name of that one.

parts:
  input: "%{template}%{spec}%{others}"
  others: ""
  template: |
    apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
    kind: TalosConfigTemplate
    metadata:
      name: %{name}
    %{metadata}spec:
      template:
        spec:
          generateType: worker
          talosVersion: v1.11
  name: w
  metadata: ""
cases:
  - about: a later template
    spec: |2
            other: {kind: TalosConfigTemplate, name: x}
    others: |
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x}
      spec:
        template:
          spec:
            generateType: worker
    gives: [w-bd2915 bd29158ac1cd6d1fe78bca758a0e11d5217e2a6a9c58c7645d2db753a0f75b2d, x-42b3ca 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db]
  - about: a chain
    spec: |2
            other: {kind: TalosConfigTemplate, name: x}
    others: |
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: z}
      spec:
        template:
          spec:
            generateType: worker
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x}
      spec:
        template:
          spec:
            generateType: worker
            other: {kind: TalosConfigTemplate, name: z}
    gives: [w-b9e2cb b9e2cb44eca7cae179ecfadef6b0e6407f24cab692b2bcfbc694c7918375fcb7, z-42b3ca 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db, x-74110c 74110cb1dce383c5c7265f74d85b56fba58c68ab998cb280dd8e6dc17b8b5941]
  - about: with a longer hash
    spec: |2
            other: {kind: TalosConfigTemplate, name: x}
    others: |
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x}
      spec:
        template:
          spec:
            generateType: worker
    options:
      hashLength: 8
    gives: [w-7aae63db 7aae63dbf3448b40222325643c68adf8512075bf63ddb3dc7f1abc35db60470a, x-42b3ca43 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db]
  - about: a skipped template
    spec: |2
            other: {kind: TalosConfigTemplate, name: x}
    others: |
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x, annotations: {talos-hash/skip: "true"}}
      spec:
        template:
          spec:
            generateType: worker
    gives: [w-919263 919263ba9c208c2f54484efe488a73814b7d874861b99b4316158cc908ba1d4b, x 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db]
  - about: an external template
    spec: |2
            other: {kind: TalosConfigTemplate, name: x}
    options:
      external:
        - x
    gives: [w-919263 919263ba9c208c2f54484efe488a73814b7d874861b99b4316158cc908ba1d4b]
  - about: another group
    spec: |2
            other: {kind: TalosConfigTemplate, name: x, apiVersion: example.com/v1}
    others: |
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x}
      spec:
        template:
          spec:
            generateType: worker
    gives: [w-ffb315 ffb315e55201612485e4abdbc435be72c7519d9fba9d1c33d5c578e4eb981ead, x-42b3ca 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db]
  - about: namesakes in two namespaces
    spec: |2
            other: {kind: TalosConfigTemplate, name: x, namespace: b}
    others: |
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x, namespace: a}
      spec:
        template:
          spec:
            generateType: worker
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x, namespace: b}
      spec:
        template:
          spec:
            generateType: worker
            talosVersion: v1.10
    gives: [w-3ea250 3ea250cfd155ca5a4e67648fbeb94b8ec19c2a6dc6dd9513dc66c7f146bd946d, x-42b3ca 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db, x-5c5ffe 5c5ffee576da7046d96bf13f9cb0c377df76b4351c8ba66aceba11e217edfe67]
  - about: a bare name
    spec: |2
            other: x
    others: |
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x}
      spec:
        template:
          spec:
            generateType: worker
    gives: [w-2ff5f1 2ff5f1cef1290ee6ecaf33d5ef798a1d5e2477281edc728aa06c0cf255879f79, x-42b3ca 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db]
  - about: itself
    spec: |2
            other: {kind: TalosConfigTemplate, name: w}
    gives: [refused invalid-template]
  - about: a circle
    spec: |2
            other: {kind: TalosConfigTemplate, name: x}
    others: |
      ---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x}
      spec:
        template:
          spec:
            generateType: worker
            other: {kind: TalosConfigTemplate, name: w}
    gives: [refused invalid-template]
  - about: a machine template that is not renamed
    spec: |2
            other: {kind: MetalMachineTemplate, name: m}
    others: |
      ---
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
      kind: MetalMachineTemplate
      metadata: {name: m}
      spec: {template: {spec: {}}}
    gives: [w-1272ef 1272efdbd583edf6f9fb2624db6ba83369a24602fb53750c9cc4bb01528562b3]
  - about: a machine template that is renamed
    options:
      kinds:
        - TalosConfigTemplate
        - "*MachineTemplate"
    spec: |2
            other: {kind: MetalMachineTemplate, name: m}
    others: |
      ---
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
      kind: MetalMachineTemplate
      metadata: {name: m}
      spec: {template: {spec: {}}}
    gives: [w-eb5e63 eb5e634f8606b14e56556e71c74d5d0577f83231be3a816bd9560a90ecc8debb, m-fabe9c fabe9c47fd9f3d252a9b588aefd596104375c61c0fa69a18b8d31f0c2043f6cb]
