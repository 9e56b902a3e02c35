# Which kubectl arguments get a template's new name. The edited script is part of the Job's name.

parts:
  input: |
    apiVersion: batch/v1
    kind: Job
    metadata: {name: j}
    spec:
      template:
        spec:
          containers:
            - command: [bash, -c, %{whole json}]
              env: %{env}
  whole: |
    %{use}%{script}
  env: "[{name: X, value: env}, {name: W, value: w}, {name: K, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: NS, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]"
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
  script: "%{use}"
  kind: talosconfigtemplate
cases:
  - about: flags that take a value
    script: |
      kubectl get --namespace x %{kind} w
      kubectl get --filename x %{kind} w
      kubectl get --output x %{kind} w
      kubectl get --selector x %{kind} w
      kubectl get --patch x %{kind} w
      kubectl get --server x %{kind} w
      kubectl get --kustomize x %{kind} w
      kubectl get --label-columns x %{kind} w
      kubectl get --v x %{kind} w
      kubectl get --as x %{kind} w
      kubectl get --as-group x %{kind} w
      kubectl get --as-uid x %{kind} w
      kubectl get --cache-dir x %{kind} w
      kubectl get --certificate-authority x %{kind} w
      kubectl get --chunk-size x %{kind} w
      kubectl get --client-certificate x %{kind} w
      kubectl get --client-key x %{kind} w
      kubectl get --cluster x %{kind} w
      kubectl get --context x %{kind} w
      kubectl get --field-manager x %{kind} w
      kubectl get --field-selector x %{kind} w
      kubectl get --for x %{kind} w
      kubectl get --grace-period x %{kind} w
      kubectl get --kubeconfig x %{kind} w
      kubectl get --patch-file x %{kind} w
      kubectl get --raw x %{kind} w
      kubectl get --request-timeout x %{kind} w
      kubectl get --resource-version x %{kind} w
      kubectl get --sort-by x %{kind} w
      kubectl get --subresource x %{kind} w
      kubectl get --template x %{kind} w
      kubectl get --timeout x %{kind} w
      kubectl get --tls-server-name x %{kind} w
      kubectl get --token x %{kind} w
      kubectl get --type x %{kind} w
      kubectl get --user x %{kind} w
      kubectl get -n x %{kind} w
      kubectl get -f x %{kind} w
      kubectl get -o x %{kind} w
      kubectl get -l x %{kind} w
      kubectl get -p x %{kind} w
      kubectl get -s x %{kind} w
      kubectl get -k x %{kind} w
      kubectl get -L x %{kind} w
      kubectl get -v x %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-efa7d1]
  - about: verbs after flags that only the running script knows
    script: |
      kubectl $FLAGS annotate %{kind} w
      kubectl $FLAGS apply %{kind} w
      kubectl $FLAGS auth can-i get %{kind} w
      kubectl $FLAGS create %{kind} w
      kubectl $FLAGS delete %{kind} w
      kubectl $FLAGS describe %{kind} w
      kubectl $FLAGS edit %{kind} w
      kubectl $FLAGS get %{kind} w
      kubectl $FLAGS label %{kind} w
      kubectl $FLAGS patch %{kind} w
      kubectl $FLAGS replace %{kind} w
      kubectl $FLAGS wait %{kind} w
      kubectl $FLAGS other %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c7226f]
  - about: what follows --
    script: |
      kubectl exec -- %{kind} w
      kubectl run -- %{kind} w
      kubectl debug -- %{kind} w
      kubectl create -- %{kind} w
      kubectl delete -- %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-8e9041]
  - script: kubectl get --wait %{kind} w; kubectl get --wait=false -oname -o=name %{kind} x "$W"; kubectl get %{kind} w -o
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-f3b577]
  - script: kubectl get TalosConfigTemplates/$W md/w; kubectl get %{kind} md/w; kubectl get md/x w; kubectl label %{kind} w w=w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c5f2ab]
  - script: kubectl get %{kind}s.v1alpha3.bootstrap.cluster.x-k8s.io w; kubectl get %{kind}.example.com w; kubectl get md w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-07ca9e]
  - script: kubectl get %{kind},md w
    gives: [refused unresolved-template]
  - script: kubectl get %{kind} --field-selector metadata.name=w; kubectl get %{kind} --field-selector=metadata.name!=w; kubectl get %{kind} --field-selector a=w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-4b0e5e]
  - script: kubectl get %{kind} -l metadata.name=w; kubectl get %{kind} --field-selector
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-068cef]
  - script: /bin/kubectl get %{kind} w; mykubectl get %{kind} w; $KUBECTL get %{kind} w; ${MY_KUBECTL:-k} get %{kind} w; $OTHER get %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-de5f3e]
  - script: timeout 5 kubectl get %{kind} w; echo kubectl get %{kind} w; printf kubectl get %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-04b887]
  - script: T="%{kind} w"; kubectl get $T; kubectl get "$T"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-b206c0]
  - script: E=; kubectl get $E %{kind} 'w'; kubectl get "$E" %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-05341d]
  - script: T="%{kind} w "; kubectl get $T$K
    gives: [refused unresolved-template]
  - script: k() { kubectl "$@"; }; k get %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-866081]
  - script: kk() { k get "$@"; }; k() { kubectl "$@"; }; kk %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-117ac1]
  - script: k() { kubectl get %{kind} w "$@"; }; k a; k b
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-6466e5]
  - script: kubectl get %{kind} w "$@"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-5a42d3]
  - script: k() { kubectl "$@"; k "$@"; }; k get %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-24b10e]
  - whole: |
      kubectl -n a apply -f - <<EOF
      %{template}EOF
      kubectl -n a get %{kind} w
    options:
      namespace: a
    about: applied with "-n a", read with "-n a"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-e62145]
  - whole: |
      kubectl -n a apply -f - <<EOF
      %{template}EOF
      kubectl -n b get %{kind} w
    options:
      namespace: a
    about: applied with "-n a", read with "-n b"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-664f78]
  - whole: |
      kubectl -n a apply -f - <<EOF
      %{template}EOF
      kubectl -n b -A get %{kind} w
    options:
      namespace: a
    about: applied with "-n a", read with "-n b -A"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-9f25b0]
  - whole: |
      kubectl -n a apply -f - <<EOF
      %{template}EOF
      kubectl $FLAGS get %{kind} w
    options:
      namespace: a
    about: applied with "-n a", read with "$FLAGS"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-39f1fe]
  - whole: |
      kubectl -n a apply -f - <<EOF
      %{template}EOF
      kubectl $FLAGS -n b get %{kind} w
    options:
      namespace: a
    about: applied with "-n a", read with "$FLAGS -n b"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-e59a13]
  - whole: |
      kubectl -n $K apply -f - <<EOF
      %{template}EOF
      kubectl -n b get %{kind} w
    options:
      namespace: a
    about: applied with "-n $K", read with "-n b"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-440c4d]
  - whole: |
      kubectl -n $NS apply -f - <<EOF
      %{template}EOF
      kubectl -n b get %{kind} w
    options:
      namespace: a
    about: applied with "-n $NS", read with "-n b"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c5f152]
  - whole: |
      kubectl  apply -f - <<EOF
      %{template}EOF
      kubectl -n b get %{kind} w
    options:
      namespace: a
    about: applied with "", read with "-n b"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-90f170]
  - about: a namespace in the heredoc beats the flag
    name: |-
      w
        namespace: b
    whole: |
      kubectl -n a apply -f - <<EOF
      %{template}EOF
      kubectl -n b get %{kind} w
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-17828b]
