# Which kubectl reads a heredoc. One with no spec is no template if it only goes to a command such as `delete`, and is refused otherwise.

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
  env: "[{name: X, value: env}]"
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
  stub: |
    apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
    kind: TalosConfigTemplate
    metadata: {name: w}
  body: |
    
    %{stub}EOF
  delete: kubectl delete -f -
cases:
  - script: kubectl delete -f - <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-adaa00]
  - script: kubectl get -f - <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-7b2f95]
  - script: kubectl wait -f - <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-f892fc]
  - script: kubectl describe -f - <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-a6e9d6]
  - script: kubectl label -f - <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-9d7c3c]
  - script: kubectl annotate -f - <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-1cbc72]
  - script: kubectl patch -f - <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-e088bd]
  - script: kubectl apply -f - <<EOF%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: kubectl create -f - <<EOF%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: kubectl replace -f - <<EOF%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: kubectl delete <<EOF%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF | %{delete}%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-9e31c1]
  - script: "%{delete} | cat <<EOF%{body}"
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF | %{delete} | kubectl apply -f -%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: "{ cat <<EOF%{body}} | %{delete}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-8e94af]
  - script: for i in 1; do cat <<EOF%{body}done | %{delete}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-a1fc7f]
  - script: for i in $(cat <<EOF%{body}); do echo $i | %{delete}; done
    gives: [refused invalid-template, refused unresolved-template]
  - script: f() { cat <<EOF%{body}}; f | %{delete}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-6bbc60]
  - script: f() { cat <<EOF%{body}f; }; f | %{delete}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-0807f3]
  - script: M=$(cat <<EOF%{body}); echo "$M" | %{delete}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-70ed8d]
  - script: M=$(cat <<EOF%{body}); echo "$N" | %{delete}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { %{delete}; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-86cd4a]
  - script: d() { %{delete}; }; cat <<EOF | d%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-64fa69]
  - script: d() { %{delete}; }; M=$(cat <<EOF%{body}); echo "$M" | d
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-e93bb6]
  - script: d() { %{delete}; }; d "$(cat <<EOF%{body})"
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { %{delete}; }; f() { d "$(cat <<EOF%{body})"; }
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-2de4a4]
  - script: d() { %{delete} <other; }; d <<EOF%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { date | %{delete}; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-55dbcc]
  - script: d() { kubectl delete -f other; }; d <<EOF%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: "{ %{delete}; } <<EOF%{body}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-356631]
  - script: "{ cat >t; } <<EOF%{body}kubectl delete -f t"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c119c4]
  - script: d() { M=$(cat); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(tee); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(envsubst); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(sed); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(awk); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(tr); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(jq); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(yq); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(perl); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { M=$(date); echo "$M" | kubectl apply -f -; }; cat <<EOF | %{delete} | d%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { kubectl delete -f - <<<"$(cat)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-f4ef36]
  - script: d() { kubectl delete -f - <<<"$(tee)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-dcbb34]
  - script: d() { kubectl delete -f - <<<"$(envsubst)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-032518]
  - script: d() { kubectl delete -f - <<<"$(sed)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-9a843a]
  - script: d() { kubectl delete -f - <<<"$(awk)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-0b6ee6]
  - script: d() { kubectl delete -f - <<<"$(tr)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-aee93c]
  - script: d() { kubectl delete -f - <<<"$(jq)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-ae80d9]
  - script: d() { kubectl delete -f - <<<"$(yq)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-e87dad]
  - script: d() { kubectl delete -f - <<<"$(perl)"; }; d <<EOF%{body}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c819f2]
  - script: d() { kubectl delete -f - <<<"$(date)"; }; d <<EOF%{body}
    gives: [refused invalid-template, refused unresolved-template]
  - script: d() { cat >t; }; d <<EOF%{body}kubectl delete -f t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-281979]
  - script: d() { tee t; }; d <<EOF%{body}kubectl delete -f t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-1d0487]
  - script: d() { sed x >t; }; d <<EOF%{body}kubectl delete -f t
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF >t%{body}kubectl delete -f t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-0bbe45]
  - script: cat <<EOF >>t%{body}kubectl delete -f t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-6d3702]
  - script: cat <<EOF >|t%{body}kubectl delete -f t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-fee3c2]
  - script: cat <<EOF 1>t%{body}kubectl delete -f t
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF 2>t%{body}kubectl delete -f t
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF &>t%{body}kubectl delete -f t
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF <t%{body}kubectl delete -f t
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF >u%{body}kubectl delete -f t
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF | tee t%{body}kubectl delete -f t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-91c6ce]
  - script: cat <<EOF | tee -a t%{body}kubectl delete -f t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-00a1ee]
  - script: cat <<EOF | sed t%{body}kubectl delete -f t
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF >"$X"%{body}kubectl delete --filename=env
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c43e35]
  - script: cat <<EOF >/dev/stdout%{body}kubectl delete -f /dev/stdout
    gives: [refused invalid-template, refused unresolved-template]
  - script: cat <<EOF | tee -%{body}%{delete}
    gives: [refused invalid-template, refused unresolved-template]
  - script: "{ cat <<EOF%{body}} >t; kubectl delete -f t"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-719297]
