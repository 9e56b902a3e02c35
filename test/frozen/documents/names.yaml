# From a digest to a name: lengths, names that hold their hash already, and pins.

parts:
  input: "%{template}%{spec}"
  spec: ""
  a: a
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
  - name: "%{a*245}"
    gives: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: "%{a*246}"
    gives: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: "%{a*247}"
    gives: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: "%{a*253}"
    gives: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: "%{a*245}.bbb"
    gives: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: "%{a*245}-bbb"
    gives: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa--436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: "%{a*244}.bbb"
    gives: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.b-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: a.b
    gives: [a.b-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: w-436fa
    gives: [w-436fa-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: w-436faf
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: w-436faf4
    gives: [w-436faf4 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: w-436faf4f487fab77f8eeee60e48a9fa6
    gives: [w-436faf4f487fab77f8eeee60e48a9fa6 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: w-436faf4f487fab77f8eeee60e48a9fa66
    gives: [w-436faf4f487fab77f8eeee60e48a9fa66-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: '"436faf"'
    gives: [436faf-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: w436faf
    gives: [w436faf-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: w-436faf-x
    gives: [w-436faf-x-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - name: w-abcdef
    gives: [w-abcdef-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: hash length 6
    options:
      hashLength: 6
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: hash length 7
    options:
      hashLength: 7
    gives: [w-436faf4 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: hash length 10
    options:
      hashLength: 10
    gives: [w-436faf4f48 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: hash length 32
    options:
      hashLength: 32
    gives: [w-436faf4f487fab77f8eeee60e48a9fa6 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a long name with a long hash
    name: "%{a*240}"
    options:
      hashLength: 32
    gives: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-436faf4f487fab77f8eeee60e48a9fa6 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a short hash of its own under a longer setting
    name: w-436faf
    options:
      hashLength: 10
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a pin
    options:
      pins:
        - kind: TalosConfigTemplate
          namespace: ns
          name: w
          digest: v1:436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4
    gives: [w 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a pin of another digest
    options:
      pins:
        - kind: TalosConfigTemplate
          namespace: ns
          name: w
          digest: v1:0000000000000000000000000000000000000000000000000000000000000000
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a pin of another name
    options:
      pins:
        - kind: TalosConfigTemplate
          namespace: ns
          name: x
          digest: v1:436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a pin of another kind
    options:
      pins:
        - kind: MetalMachineTemplate
          namespace: ns
          name: w
          digest: v1:436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a pin in the release namespace
    options:
      namespace: ns
      pins:
        - kind: TalosConfigTemplate
          namespace: ns
          name: w
          digest: v1:436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4
    gives: [w 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a pin in another namespace
    options:
      namespace: other
      pins:
        - kind: TalosConfigTemplate
          namespace: ns
          name: w
          digest: v1:436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
  - about: a pin with newlines
    spec: |2
            data: "a: b"
    options:
      pins:
        - kind: TalosConfigTemplate
          namespace: ns
          name: w
          digest: v1:cb3669f2340ca8202ea76edb518ec6bb3122ac38708ca60de82e445504468e05
          newlines:
            data: 0
    gives: [w cb3669f2340ca8202ea76edb518ec6bb3122ac38708ca60de82e445504468e05]
  - about: no keep
    options:
      keep: false
    gives: [w-436faf 436faf4f487fab77f8eeee60e48a9fa663322510a9377ab049142aadc41ba8a4]
