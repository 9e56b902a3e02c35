# Aliases, merge keys, and what lies outside the hash.

parts:
  input: "%{template}%{spec}"
  spec: ""
  item: "{a: 1}, "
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
  - about: the least
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - spec: |2
            a: &x {k: v}
            b: *x
    gives: [w-bdacc8 bdacc8f0bdb2f8b1efddc96881d85628683a0af23f2c84b70c2f4a6f450fd0b4]
  - spec: |2
            a: {k: v}
            b: {k: v}
    gives: [w-bdacc8 bdacc8f0bdb2f8b1efddc96881d85628683a0af23f2c84b70c2f4a6f450fd0b4]
  - spec: |2
            a: &x [1]
            b: [*x, *x]
    gives: [w-c6bbea c6bbea931a44314862e54d4d7544e81c17803b1e6db0c85096aa21969405c451]
  - spec: |2
            a: &x yes
            b: *x
    gives: [w-a89971 a89971869fd277143301ba5db9d079624074c57e9c494d8d1d0e7dabbc2e2cd3]
  - spec: |2
            a: &x 1
            b: &x 2
            c: *x
    gives: [w-077cd7 077cd78b1dfc0096ca4635cdd7789542f1bba959ecfea85b4f574b309d0874cb]
  - spec: |2
            a: &x {k: 1, l: 2}
            b: {<<: *x, k: 3}
    gives: [w-50d970 50d970fb9830cd47f8410104b6106a7c31b78b5d9f52baadec55ce64c4469042]
  - spec: |2
            a: &x {k: 1, l: 2}
            b: {k: 3, <<: *x}
    gives: [w-0e36aa 0e36aa4c02bb88149a787ad3890b03374a1e958d66af721a81ed272974f72c32]
  - spec: |2
            a: &x {k: 1}
            b: &y {k: 2, l: 2}
            c: {<<: [*x, *y]}
    gives: [w-1354d5 1354d5219f76c22ed4652d38efa884a7336266c2e2651403cad11254b35fb959]
  - spec: |2
            a: &x {k: 1}
            b: &y {k: 2}
            c: {<<: *x, <<: *y}
    gives: [w-a30002 a300024a299d67832bcf92e5aab7506570915d4949727347511bd42e3bfaa472]
  - spec: |2
            a: &x {k: {l: 1}}
            b: {<<: *x, k: {m: 2}}
    gives: [w-20700c 20700ce497e0e7ff05bf6698feeeb74afdbd783edcfa146303fb6ff9a34ae759]
  - spec: |2
            a: {<<: {k: 1}}
    gives: [w-31f8a8 31f8a87471f3b46a9f4d15e1312452e15bdaa9ac4b4d0c643d37c862cea7b62b]
  - spec: |2
            a: {"<<": {k: 1}}
    gives: [w-36a593 36a5938ea3fb90c34caecd3f42a4c62737dd7e50bc289aa23a13a5d5a4ca8794]
  - spec: |2
            a: &x {k: 1}
            b: &y {<<: *x}
            c: {<<: *y}
    gives: [w-3c9084 3c9084ec40a1d349712be47df825edbcd8bd31dd64b635cf9cb41de6fb5b7b15]
  - spec: |2
            talosVersion: v1.10
    gives: [w-5c5ffe 5c5ffee576da7046d96bf13f9cb0c377df76b4351c8ba66aceba11e217edfe67]
  - spec: |2
            configPatches: []
    gives: [w-e6a8a3 e6a8a38c750319d3359354ba1c2a84d5778270d8c523072bb153e6ff14163e9c]
  - spec: |2
            configPatches: null
    gives: [w-63e7bd 63e7bd0875546ee3f2e23fad1e5bfc2bc48d4b7d1225322bec5c41e122dd1e36]
  - spec: |2
            # a comment
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - spec: |2
            a: *missing
    gives: [refused invalid-yaml]
  - about: labels and annotations
    metadata: |2
        namespace: ns
        labels: {a: b}
        annotations: {c: d}
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: an anchor in the metadata
    metadata: |2
        labels: &x {a: b}
    spec: |2
            a: *x
    gives: [w-c562c7 c562c7e4e5836b557a043be8eed0b1541b3c668ef86715bb58817b0ad4d35b8d]
  - about: another key order and API version
    input: |
      spec: {template: {spec: {talosVersion: "v1.11", generateType: worker}}}
      metadata: {name: w}
      kind: TalosConfigTemplate
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: CRLF and a byte order mark
    input: "﻿apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3\r

      kind: TalosConfigTemplate\r

      metadata:\r

      \  name: %{name}\r

      spec:\r

      \  template:\r

      \    spec:\r

      \      generateType: worker\r

      \      talosVersion: v1.11\r

      \      a: |\r

      \        b\r

      \        c\r\n"
    gives: [w-9827e9 9827e9a06bfbe1b47d798ccd1eda3ac94e31c8aa2550b5593fa8f83b77e711e8]
  - about: in a List
    input: |
      apiVersion: v1
      kind: List
      items:
        -
          apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
          kind: TalosConfigTemplate
          metadata:
            name: %{name}
          spec:
            template:
              spec:
                generateType: worker
                talosVersion: v1.11
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: an empty spec
    input: |
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec: {}
    gives: [w-3d5e52 3d5e52207e0f6f845dddc38a0744e6a687165c9e0cf22f73ac589f02d560b544]
  - about: no spec
    input: |
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
    gives: [refused invalid-template]
  - about: skipped
    metadata: |2
        annotations: {talos-hash/skip: "true"}
    gives: [w 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a list of 1996 mappings
    spec: |2
            a: [%{item*1996}null]
    gives: [w-502fe5 502fe53a9a02d793501d4de33e46d034918f8ef832d2732f204dd8a202ba7e11]
  - about: a list of 1997 mappings
    spec: |2
            a: [%{item*1997}null]
    gives: [w-390722 39072260598cad39a252c9a175c03e781676d758f98be534889d6426e3af3f94]
  - about: a list of 2001 mappings
    spec: |2
            a: [%{item*2001}null]
    gives: [w-36b761 36b761b3b4625ff51f965da5f82947ac9e2dcf3ce4175d3340f57b47b91e2936]
