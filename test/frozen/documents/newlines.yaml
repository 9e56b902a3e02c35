# `data` and each strategic patch end in exactly one newline. No other string is touched.

parts:
  input: "%{template}%{spec}"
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
  - spec: |2
            data: "a: b"
    gives: [w-cb3669 cb3669f2340ca8202ea76edb518ec6bb3122ac38708ca60de82e445504468e05]
  - spec: |2
            data: "a: b\n"
    gives: [w-cb3669 cb3669f2340ca8202ea76edb518ec6bb3122ac38708ca60de82e445504468e05]
  - spec: |2
            data: "a: b\n\n\n"
    gives: [w-cb3669 cb3669f2340ca8202ea76edb518ec6bb3122ac38708ca60de82e445504468e05]
  - spec: |2
            data: |-
              a: b
    gives: [w-cb3669 cb3669f2340ca8202ea76edb518ec6bb3122ac38708ca60de82e445504468e05]
  - spec: |2+
            data: |+
              a: b


    gives: [w-cb3669 cb3669f2340ca8202ea76edb518ec6bb3122ac38708ca60de82e445504468e05]
  - spec: |2
            data: >
              a: b
    gives: [w-cb3669 cb3669f2340ca8202ea76edb518ec6bb3122ac38708ca60de82e445504468e05]
  - spec: |2
            data: ""
    gives: [w-dbae48 dbae48eb3dbd9cceb8e1f0705b73eae260f8ef1eb9bbfff73cfdcd11a5ba6b73]
  - spec: |2
            data: "\n"
    gives: [w-57c94c 57c94c3f5d456c260f98e055a96b2a3c26bec50cdd7abf3bda8839aa7759b84c]
  - spec: |2
            data: null
    gives: [w-a936a0 a936a01d5b71d63d6e8274158a86f4e31b38aa1cd51ecf2feb6419bf26706c43]
  - spec: |2
            data: "a: b\r\n"
    gives: [w-20afea 20afea12fc6d492f7aa14dedcc2e7fbb1944559b5ac3161e57c4ea1db3f0677b]
  - spec: |2
            data: "a: b\n "
    gives: [w-b2f09c b2f09ce5b99df8b6ad462767ce499a3c1ea4cdc9c3ad208c614ee1ef279b5816]
  - spec: |2
            data: "\na: b"
    gives: [w-213d6c 213d6cd436299019fa6d9fa1fe6c349cce73c604876bd7804951b1e2ab9dfc2b]
  - spec: |2
            strategicPatches: ["debug: true", "debug: true\n", "debug: true\n\n", ""]
    gives: [w-574208 574208806dd4b37fdbd98fb0267b4f674cd4b6a188ff6b2c3609458e09a4f41f]
  - spec: |2
            strategicPatches:
              - |-
                debug: true
              - |
                # why
                debug: true
    gives: [w-74af00 74af00cc0f66628843abf5b85e545b57ff5d4b1bec7df88394f8bf0eb8bf3dc3]
  - spec: |2
            strategicPatches: []
    gives: [w-871b2c 871b2c97ad6469f064660d2f8bb6376b2352ce84f40e0cd94f5f2c78cde75b63]
  - spec: |2
            strategicPatches: [{debug: true}]
    gives: [w-126f91 126f91df1c193e3b618eb5ffb65ab3a9539f8774bc392f3e4b4c29e86e194e59]
  - spec: |2
            strategicPatches: [&p "debug: true"]
            extra: *p
    gives: [w-7550c1 7550c157bef0e53887fbc524c9d1ca6ef209c7c8ab2bcb7ccee7615bcae30533]
  - spec: |2
            extra: "a"
    gives: [w-d7fab9 d7fab9b87db32c40cda0642023e9dde8a91582672bcdcb891ff62f61e295ac69]
  - spec: |2
            extra: "a\n\n"
    gives: [w-271917 27191703d8b774f2e945f2d7b741629ed0a2b67bb6c014501723c6276ec2f72d]
  - spec: |2
            extra: {data: a, strategicPatches: [a]}
    gives: [w-8cd1b0 8cd1b0225e8f598adec5c85b05188794ae06fdb375865b3d4c3e4fe402af0053]
  - about: another kind keeps its strings
    options:
      kinds:
        - "*MachineTemplate"
    input: |
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
      kind: MetalMachineTemplate
      metadata: {name: m}
      spec: {template: {spec: {data: a}}}
    gives: [m-496838 496838935b7d30b27a15c59724ab4f3cbd75e016dfbc6762331056e3d0f8e9c9]
  - about: the vector of the manual
    input: |
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec: {"template":{"spec":{"generateType":"worker","talosVersion":"v1.12","strategicPatches":["machine:\n  install:\n    disk: /dev/sda\n"]}}}
    gives: [w-3f21f9 3f21f98a138db1598fa7906e789b539d1d716f5a7cbb2b524a03588a9846f852]
