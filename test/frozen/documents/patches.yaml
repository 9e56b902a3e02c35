# `order` fields and TalosConfigPatch documents are compiled into the spec before it is hashed.

parts:
  input: "%{template}%{spec}%{shared}"
  spec: ""
  shared: ""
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
  metadata: |2
      namespace: ns
      labels: {gpu: "yes"}
cases:
  - about: written in order
    spec: |2
            configPatches:
              - {op: add, path: /machine/certSANs/-, value: a}
              - {op: add, path: /machine/certSANs/-, value: b}
              - {op: add, path: /machine/certSANs/-, value: c}
              - {op: add, path: /machine/certSANs/-, value: d}
    gives: [w-fad1dc fad1dcba3c12b59c9445d41b0c4fc391ce17e7e9d835a18e062685b0ab074c08]
  - about: sorted stably
    spec: |2
            configPatches:
              - {op: add, path: /machine/certSANs/-, value: d, order: 1}
              - {op: add, path: /machine/certSANs/-, value: b}
              - {op: add, path: /machine/certSANs/-, value: c, order: 0}
              - {op: add, path: /machine/certSANs/-, value: a, order: -5}
    gives: [w-fad1dc fad1dcba3c12b59c9445d41b0c4fc391ce17e7e9d835a18e062685b0ab074c08]
  - about: sorted as numbers
    spec: |2
            configPatches:
              - {op: add, path: /machine/certSANs/-, value: b, order: 10}
              - {op: add, path: /machine/certSANs/-, value: a, order: 9}
    gives: [w-ab3601 ab36014959ce395bed6c5f5ef9ed156bce9eda40a490fd89c9cf2ce2a310313f]
  - about: a null order
    spec: |2
            configPatches:
              - {op: add, path: /machine/certSANs/-, value: b, order: 1}
              - {op: add, path: /machine/certSANs/-, value: a, order: null}
    gives: [w-ab3601 ab36014959ce395bed6c5f5ef9ed156bce9eda40a490fd89c9cf2ce2a310313f]
  - about: an order that is no whole number
    spec: |2
            configPatches:
              - {op: add, path: /machine/certSANs/-, value: a, order: 1.5}
    gives: [refused invalid-config-patch]
  - about: one shared patch
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-320a68 320a6801f4a64be09b025110d548412613d5098f33d2fbc8e8ee2a76c9197225]
  - about: by order, then own entries, then name
    spec: |2
            configPatches:
              - {op: add, path: /machine/certSANs/-, value: own}
            strategicPatches: ["debug: true"]
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: z}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: z}]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: late}
      spec: {order: 5, configPatches: [{op: add, path: /machine/certSANs/-, value: late}, {op: add, path: /machine/certSANs/-, value: first, order: -9}], strategicPatches: ["persist: true\n\n"]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: early}
      spec: {order: -1, strategicPatches: ["debug: false", ""]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: a}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-cc6854 cc685489d153fb0d267740909476389d806634ea5d998fc74fd7bf9acd08dc0c]
  - about: names sort by code unit
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: a-b}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a-b}]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: a}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: a10}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a10}]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: a9}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a9}]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: a.b}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a.b}]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: B}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: B}]}
    gives: [w-0f01af 0f01afbe2b6b5e60d1ec2bcbf122e2ec31de3566dd6399bb93995a653c8db367]
  - about: namesakes sort by namespace
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p, namespace: ns}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: b}]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-ab3601 ab36014959ce395bed6c5f5ef9ed156bce9eda40a490fd89c9cf2ce2a310313f]
  - about: two of one name
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: b}]}
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [refused invalid-config-patch]
  - about: in another namespace
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p, namespace: other}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: for another kind
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {kinds: [TalosControlPlane], configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: with no entries
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {configPatches: []}
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: onto a null list
    spec: |2
            configPatches: null
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-320a68 320a6801f4a64be09b025110d548412613d5098f33d2fbc8e8ee2a76c9197225]
  - about: selector {}
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-320a68 320a6801f4a64be09b025110d548412613d5098f33d2fbc8e8ee2a76c9197225]
  - about: 'selector {gpu: "yes"}'
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {gpu: "yes"}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-320a68 320a6801f4a64be09b025110d548412613d5098f33d2fbc8e8ee2a76c9197225]
  - about: 'selector {gpu: "no"}'
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {gpu: "no"}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: 'selector {matchLabels: {gpu: "yes"}}'
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {matchLabels: {gpu: "yes"}}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-320a68 320a6801f4a64be09b025110d548412613d5098f33d2fbc8e8ee2a76c9197225]
  - about: "selector {matchExpressions: [{key: gpu, operator: Exists}]}"
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {matchExpressions: [{key: gpu, operator: Exists}]}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-320a68 320a6801f4a64be09b025110d548412613d5098f33d2fbc8e8ee2a76c9197225]
  - about: "selector {matchExpressions: [{key: gpu, operator: DoesNotExist}]}"
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {matchExpressions: [{key: gpu, operator: DoesNotExist}]}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: 'selector {matchExpressions: [{key: gpu, operator: In, values: ["yes"]}]}'
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {matchExpressions: [{key: gpu, operator: In, values: ["yes"]}]}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-320a68 320a6801f4a64be09b025110d548412613d5098f33d2fbc8e8ee2a76c9197225]
  - about: 'selector {matchExpressions: [{key: gpu, operator: NotIn, values: ["yes"]}]}'
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {matchExpressions: [{key: gpu, operator: NotIn, values: ["yes"]}]}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: "selector {matchExpressions: [{key: other, operator: NotIn, values: [a]}]}"
    shared: |
      ---
      apiVersion: talos-hash/v1
      kind: TalosConfigPatch
      metadata: {name: p}
      spec: {selector: {matchExpressions: [{key: other, operator: NotIn, values: [a]}]}, configPatches: [{op: add, path: /machine/certSANs/-, value: a}]}
    gives: [w-320a68 320a6801f4a64be09b025110d548412613d5098f33d2fbc8e8ee2a76c9197225]
