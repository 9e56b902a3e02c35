# Where a script is found, and which other scripts can set its variables.

parts:
  input: |-
    apiVersion: batch/v1
    kind: Job
    metadata: %{metadata}
    spec:
      template:
        spec:
          containers:
            - command: %{command}
              env: [{name: X, value: env}%{env}]
              volumeMounts: [%{mount}]
          volumes: [{name: v, %{volume}}]
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: cm}
    data: {run.sh: %{run json}, lib.sh: %{lib json}}
    %{more}
  metadata: "{name: j}"
  command: "[sh, /s/run.sh]"
  env: ""
  mount: "{name: v, mountPath: /s}"
  volume: "configMap: {name: cm}"
  run: "%{use}"
  lib: X=lib
  more: ""
  use: |
    kubectl apply -f - <<EOF
    %{template}EOF
  template: |
    apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
    kind: TalosConfigTemplate
    metadata:
      name: %{name}
    spec:
      template:
        spec:
          generateType: worker
          talosVersion: v1.11
          configPatches:
            - op: add
              path: /machine/env
              value:
                NOTE: |-
                  %{note}
  name: w
  note: $X
  a: a
cases:
  - about: a mounted file
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-69526b]
  - note: $$X $(X)
    gives: [w-161aeb 161aeb40d8693fb7527c6fdc12d5c2c4ade70613891f6c47f55b766b8ae02dd3, Job j-bf80be]
  - command: '[sh, -c, "X=a sh /s/run.sh"]'
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-caa86b]
  - command: '[sh, -c, "Y=a sh /s/run.sh"]'
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-5cb22f]
  - command: '[sh, -c, "X=a; sh /s/lib.sh"]'
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-3476b6]
  - command: '[sh, -c, "X=a sh /s/rerun.sh"]'
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-2597da]
  - command: "[run-parts, /s]"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-f014b7]
  - command: "[sh, /s/run.sh, 5]"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-d2936c]
  - run: |-
      . /s/lib.sh
      %{use}
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-abfbcc]
  - run: |-
      source /s/lib.sh
      %{use}
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-abfbcc]
  - run: |-
      sh /s/lib.sh
      %{use}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-69526b]
  - run: "%{use}. /s/lib.sh"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-abfbcc]
  - run: |-
      . /s/lib.sh
      X=a
      %{use}
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-abfbcc]
  - run: |-
      # run.sh
      X=a
      %{use}
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-ee6447]
  - run: |-
      t() {
      %{use}}
      t; X=a; . /s/lib.sh
    lib: t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-abfbcc]
  - run: |-
      t() {
      %{use}}
      t; X=a; . /s/lib.sh
    lib: other
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-69526b]
  - command: "[sh, /s/lib.sh]"
    lib: X=a; sh /s/run.sh
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-a23b9d]
  - command: "[sh, -c, $S]"
    env: ", {name: S, value: /s/run.sh}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c78e70]
  - mount: "{name: v, mountPath: /s/go, subPath: run.sh}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-33feb8]
  - mount: "{name: v, mountPath: /s/go, subPath: lib.sh}"
    gives: [Job j]
  - mount: "{name: v}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-7cd5a9]
  - mount: "{name: other, mountPath: /s}"
    gives: [Job j]
  - volume: "configMap: {name: cm, items: [{key: run.sh, path: a/go.sh}]}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-f969f8]
  - volume: "configMap: {name: cm, items: [{key: lib.sh, path: run.sh}]}"
    gives: [Job j]
  - volume: "configMap: {name: cm, items: [{key: run.sh}]}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-422900]
  - volume: "projected: {sources: [{configMap: {name: cm}}]}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-6071f3]
  - volume: "secret: {secretName: cm}"
    gives: [Job j]
  - about: the ConfigMap of its own namespace
    metadata: "{name: j, namespace: b}"
    more: |
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: cm, namespace: b}
      data: {run.sh: %{other json}}
    other: |-
      X=b
      %{use}
    gives: [w-296b6b 296b6b2553650b6d3f35828fe5e1d9583bab3f42a5bfd3c7ef7987e6209ae45f, Job j-5a5df6]
  - metadata: "{name: %{a*56}}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-c2f0b0]
  - metadata: "{name: %{a*57}}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-9f6d13]
  - metadata: "{name: %{a*55}.bbb}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-96b13f]
  - metadata: "{generateName: j-}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job undefined]
  - metadata: '{name: j, annotations: {talos-hash/skip: "true"}}'
    gives: [Job j]
  - about: a longer hash
    options:
      hashLength: 12
    gives: [w-ea6993710091 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-fe46b36ae7bb]
  - about: the args of an init container of a CronJob
    input: |
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: c}
      spec: {jobTemplate: {spec: {template: {spec: {initContainers: [{args: [-c, %{use json}]}]}}}}}
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1]
  - about: a Job of another group
    input: |
      apiVersion: example.com/v1
      kind: Job
      metadata: {name: j}
      spec: {template: {spec: {containers: [{args: [-c, %{use json}]}]}}}
    gives: [Job j]
  - about: "a second Job with command: [kubectl, get, talosconfigtemplate, w]"
    more: |
      ---
      apiVersion: batch/v1
      kind: Job
      metadata: {name: k}
      spec: {template: {spec: {containers: [{command: [kubectl, get, talosconfigtemplate, w]}]}}}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-69526b, Job k-898c83]
  - about: "a second Job with args: [get, talosconfigtemplate, w]"
    more: |
      ---
      apiVersion: batch/v1
      kind: Job
      metadata: {name: k}
      spec: {template: {spec: {containers: [{args: [get, talosconfigtemplate, w]}]}}}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-69526b, Job k-3e1ff7]
  - about: "a second Job with command: [get, talosconfigtemplate, w]"
    more: |
      ---
      apiVersion: batch/v1
      kind: Job
      metadata: {name: k}
      spec: {template: {spec: {containers: [{command: [get, talosconfigtemplate, w]}]}}}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-69526b, Job k]
  - about: "a second Job with image: a"
    more: |
      ---
      apiVersion: batch/v1
      kind: Job
      metadata: {name: k}
      spec: {template: {spec: {containers: [{image: a}]}}}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-69526b, Job k]
  - about: the pool of the manual
    input: |
      ---
      # Source: pool/templates/rbac.yaml
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: edge-bootstrap
        namespace: tenant-a
      ---
      # Source: pool/templates/rbac.yaml
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        name: edge-bootstrap
        namespace: tenant-a
      rules:
        - apiGroups: [""]
          resources: [services]
          resourceNames: [edge]
          verbs: [get]
        - apiGroups: [cluster.x-k8s.io]
          resources: [machinedeployments]
          resourceNames: [edge-blue]
          verbs: [get]
        - apiGroups: [bootstrap.cluster.x-k8s.io]
          resources: [talosconfigtemplates]
          verbs: [create]
        - apiGroups: [bootstrap.cluster.x-k8s.io]
          resources: [talosconfigtemplates]
          resourceNames: ["edge-blue"]
          verbs: [get, patch, update, delete]
      ---
      # Source: pool/templates/rbac.yaml
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        name: edge-bootstrap
        namespace: tenant-a
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: edge-bootstrap}
      subjects:
        - {kind: ServiceAccount, name: edge-bootstrap, namespace: tenant-a}
      ---
      # Source: pool/templates/job.yaml
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: edge-blue-bootstrap-worker-config-from-runtime-inputs-jb-4f09c1
        namespace: tenant-a
      spec:
        backoffLimit: 5
        template:
          spec:
            restartPolicy: OnFailure
            serviceAccountName: edge-bootstrap
            containers:
              - name: apply
                image: registry.example.com/kubectl:1.34
                env:
                  - {name: CLUSTER, value: edge}
                  - {name: POOL, value: blue}
                  - {name: NAMESPACE, value: tenant-a}
                  - {name: SEARCH_DOMAIN, value: mgmt.example.com}
                  - name: JOIN_TOKEN
                    valueFrom:
                      secretKeyRef: {name: edge-talos, key: token}
                command:
                  - sh
                  - -ec
                  - |
                    API_IP=$(kubectl -n "$NAMESPACE" get service "$CLUSTER" -o jsonpath='{.spec.clusterIP}')
                    kubectl -n "$NAMESPACE" get machinedeployment "${CLUSTER}-${POOL}"
                    # The TalosConfigTemplate needs the API address, which Helm cannot know.
                    template() {
                    cat <<YAML
                    apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
                    kind: TalosConfigTemplate
                    metadata:
                      name: ${CLUSTER}-${POOL}
                      namespace: ${NAMESPACE}
                    spec:
                      template:
                        spec:
                          generateType: none
                          talosVersion: v1.11
                          data: |
                            version: v1alpha1
                            machine:
                              type: worker
                              token: ${JOIN_TOKEN}
                              ca:
                                crt: AAAA
                              install:
                                disk: /dev/vda
                              env:
                                NOTE: costs \$5 \`each\`
                              network:
                                searchDomains:
                                  - svc.${SEARCH_DOMAIN}
                                extraHostEntries:
                                  - ip: ${API_IP}
                                    aliases:
                                      - ${CLUSTER}.${NAMESPACE}.svc
                            cluster:
                              clusterName: ${CLUSTER}
                              controlPlane:
                                endpoint: https://${CLUSTER}.${NAMESPACE}.svc:6443
                    YAML
                    }
                    if ! template | kubectl apply --server-side --force-conflicts -f -; then
                      kubectl -n "$NAMESPACE" delete talosconfigtemplate "${CLUSTER}-${POOL}"
                      template | kubectl apply --server-side --force-conflicts -f -
                    fi
                    echo "applied ${CLUSTER}-${POOL}"
      ---
      # Source: pool/templates/pool.yaml
      apiVersion: cluster.x-k8s.io/v1beta1
      kind: MachineDeployment
      metadata:
        name: edge-blue
        namespace: tenant-a
      spec:
        clusterName: edge
        selector:
          matchLabels:
            cluster.x-k8s.io/deployment-name: edge-blue
        template:
          metadata:
            labels:
              cluster.x-k8s.io/deployment-name: edge-blue
          spec:
            clusterName: edge
            version: v1.34.1
            bootstrap:
              configRef:
                apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
                kind: TalosConfigTemplate
                name: edge-blue
                namespace: tenant-a
            infrastructureRef:
              apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
              kind: KubevirtMachineTemplate
              name: edge-blue
              namespace: tenant-a
    gives: [edge-blue-23b690 23b69003b3a16f195c08a85a7478db51dbfd9ae13a6109f55227c5e20596e7ad, Job edge-blue-bootstrap-worker-config-from-runtime-inputs-jb-be76e1]
  - about: two Jobs need one script to hold different names
    more: |
      ---
      apiVersion: batch/v1
      kind: Job
      metadata: {name: k}
      spec: {template: {spec: {containers: [{command: %{command}, env: [{name: X, value: other}], volumeMounts: [%{mount}]}], volumes: [{name: v, %{volume}}]}}}
    name: $X
    gives: [refused unresolved-template]
