# A script in a block that ends its Job's document, and the rarer ways to read or refuse one.

parts:
  input: |
    apiVersion: batch/v1
    kind: %{kind}
    metadata: {name: j, namespace: ns}
    spec:
      template:
        spec:
          containers:
            - env: %{env}
              command:
                - bash
                - -c
                - %{block}
                  t() { printf '%s\n' "$(cat <<EOF
                  {apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3, kind: TalosConfigTemplate, metadata: %{metadata},
                  spec: {template: {spec: {generateType: worker, talosVersion: v1.11, note: %{note}}}}}
                  EOF
                  )" | kubectl apply -f -; }
                  %{script}
  kind: Job
  env: "[{name: X, value: env}]"
  block: "|"
  metadata: "{name: w}"
  note: '"$X"'
  script: t
  open: "["
  close: "]"
cases:
  - block: "|"
    gives: [w-c9f8a6 c9f8a6607f0f20dd820975f6093935886b13fce0957afb3b4d53b2bdb3889b5a, Job j-d03503]
  - block: "|-"
    gives: [w-c9f8a6 c9f8a6607f0f20dd820975f6093935886b13fce0957afb3b4d53b2bdb3889b5a, Job j-d03503]
  - block: "|+"
    gives: [w-c9f8a6 c9f8a6607f0f20dd820975f6093935886b13fce0957afb3b4d53b2bdb3889b5a, Job j-d03503]
  - kind: Other
    gives: []
  - script: X=a; f() { t; f; }; f
    gives: [w-288d33 288d33c06d4778437205b5b152083bcd352e2d3cc5918154e82389d0db00801c, Job j-f1651a]
  - script: X=a; f() { t; g; }; g() { f; }; f
    gives: [w-288d33 288d33c06d4778437205b5b152083bcd352e2d3cc5918154e82389d0db00801c, Job j-ac55fd]
  - script: f() { t; f; }; f; X=a
    gives: [w-b09a9a b09a9aca7b9170fc4e4f9b780b19485ad7c3385ef8f0702ace15aab190f583ae, Job j-b146f7]
  - script: read() { t; }; read X
    gives: [w-b09a9a b09a9aca7b9170fc4e4f9b780b19485ad7c3385ef8f0702ace15aab190f583ae, Job j-370365]
  - script: kubectl; t
    gives: [w-c9f8a6 c9f8a6607f0f20dd820975f6093935886b13fce0957afb3b4d53b2bdb3889b5a, Job j-8a5eff]
  - script: kubectl $FLAGS; t
    gives: [w-c9f8a6 c9f8a6607f0f20dd820975f6093935886b13fce0957afb3b4d53b2bdb3889b5a, Job j-6ce6fe]
  - note: "%{open*300}%{close*300}"
    gives: [refused limit-exceeded]
  - metadata: "{}"
    gives: [refused invalid-template]
  - metadata: "{name: w, labels: a}"
    gives: [refused invalid-template]
  - metadata: '{name: "$(date)"}'
    gives: [refused unresolved-template]
  - about: the name cannot be edited without writing out a Secret's value
    env: '[{name: S, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: M, value: "{name: w, labels: {a: $(S)}}"}]'
    metadata: $M
    gives: [refused unresolved-template]
  - about: a pin keeps the names of the template and of its Job
    block: "|-"
    options: {pins: [{kind: TalosConfigTemplate, namespace: ns, name: w, digest: "v1:c9f8a6607f0f20dd820975f6093935886b13fce0957afb3b4d53b2bdb3889b5a", newlines: {job: 1}}]}
    gives: [w c9f8a6607f0f20dd820975f6093935886b13fce0957afb3b4d53b2bdb3889b5a, Job j]
