# Which writes of X can reach its use. The function `t` applies a template that holds $X.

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
    t() {
    %{use}}
    %{script}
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
cases:
  - script: t; unset X
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-9bb19f]
  - script: X=a; t; X=b
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-74bee8]
  - script: t; X=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b4768a]
  - script: main() { t; X=a; }; main
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-fc2154]
  - script: log() { local X=1; }; log; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c0e6b3]
  - script: log() { declare X=1; }; log; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-38f543]
  - script: log() { typeset X=1; }; log; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-d99c8c]
  - script: log() { declare -g X=1; }; log; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b4d7e3]
  - script: log() { declare -rg X=1; }; log; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-26ce2f]
  - script: log() { export X=1; }; log; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-133a5b]
  - script: log() { local X; X=1; }; log; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-42d1a8]
  - script: log() { local Y; X=1; }; log; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-3f7dda]
  - script: log() { X=1; local X; }; log; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b7f313]
  - script: log() { local "X=1"; }; log; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-381595]
  - script: log() { x && local X; X=1; }; log; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-3ffea1]
  - script: log() { local X; read X; }; log; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-7ff8e3]
  - script: unused() { X=1; }; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-4e8792]
  - script: f() { local X=a; t; }; f
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-1a1d2a]
  - script: f() { local X=a; g; }; g() { t; }; f
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-568e8f]
  - script: f() { local X=a; t; }; f; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-80a9d6]
  - script: f() { t; local X=a; }; f; f
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-573546]
  - script: f() { t; local X=a; }; while x; do f; done
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-8ef69c]
  - script: f() { while x; do t; local X=a; done; }; f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-7de048]
  - script: f() { t; X=a; }; f; f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-ed5d3e]
  - script: f() { t; X=a; }; while x; do f; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-d9f6ed]
  - script: f() { X=a; }; f; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-a5db68]
  - script: f() { X=a; }; t; f
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-39abf3]
  - script: f() { X=a; }; (f); t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-48e928]
  - script: f() { (X=a); }; f; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c669c7]
  - script: f() { X=a; t; }; f; f
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-c42661]
  - script: X=a; f() { t; }; g() { t; }; f; g
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-6d4fc8]
  - script: f() { t; }; f; X=a; f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-635894]
  - script: X=a; f() { t; f; }; f
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-923f8c]
  - script: f() { t; X=a; f; }; f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-3fb901]
  - script: X=a
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-5e179a]
  - script: ": no call"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-4375b3]
  - script: (X=a); t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-8b9901]
  - script: (X=a; t)
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-af8eb6]
  - script: Y=$(X=a); t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-00eb8a]
  - script: cat <(X=a); t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-aec3bb]
  - script: X=a true; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-36561f]
  - script: X=a t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-a56bb0]
  - script: X=a Y=b; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-7aa822]
  - script: echo | read X; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-6ce8de]
  - script: read X | cat; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-081f65]
  - script: "! read X; t"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-53981a]
  - script: shopt -s lastpipe; echo | read X; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-0fae7e]
  - script: t | X=a
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-40a750]
  - script: X=a :; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-8096dd]
  - script: X=a .; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-dd9dc3]
  - script: X=a eval; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e4198a]
  - script: X=a exec; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-ccf535]
  - script: X=a export; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-b81b27]
  - script: X=a readonly; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-89aa66]
  - script: X=a set; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-3c4e96]
  - script: X=a shift; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e47fa2]
  - script: X=a source; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-984a68]
  - script: X=a times; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-85eced]
  - script: X=a trap; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-89e48a]
  - script: X=a unset; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-d9d4a2]
  - script: X=a cd; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-020726]
  - script: f() { :; }; X=a f; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-12ea43]
  - script: if x; then X=a; else t; fi
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-1089fe]
  - script: if x; then X=a; elif y; then t; fi
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-f3b675]
  - script: if x; then t; else X=a; fi
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-1b9670]
  - script: if read X; then :; else t; fi
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-60aab1]
  - script: case x in a) X=a;; b) t;; esac
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-903867]
  - script: case x in a) X=a;& b) t;; esac
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-d8efc9]
  - script: case x in a) X=a;;& b) t;; esac
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-d1459b]
  - script: case ${X:=a} in b) t;; esac
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e7cb12]
  - script: while x; do t; X=a; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-66c289]
  - script: until x; do t; X=a; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-24b456]
  - script: for i in 1; do t; X=a; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-27fbeb]
  - script: select i in 1; do t; X=a; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-91d202]
  - script: for ((;;)); do t; X=a; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-5fee5a]
  - script: while x; do t; done; X=a
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-aa5dc1]
  - script: for X in a; do t; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-26a0b5]
  - script: for X in $(t); do :; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b089a7]
  - script: X=$(t)
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-10cc69]
  - script: read X <<<"$(t)"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-77bf2f]
  - script: t ${X:=a}
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-eb7931]
  - script: "{ t; } >${X:=a}"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-76d71c]
  - script: '{ X=a; } >"$(t)"'
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-7e3408]
  - script: echo "$(t)" ${X:=a}
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-619b15]
  - script: Y=$(t) X=a
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-6a7f9d]
  - script: X=a Y=$(t)
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-a801ef]
  - script: "X=a Y=$(t) :"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e5e283]
  - script: ": ${X:=$(t)}"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-29a5da]
  - script: end() { unset X; }; trap end EXIT; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-caad96]
  - script: f() { X=a; }; trap f 0; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-9aa241]
  - script: f() { X=a; }; trap f INT; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-88c57c]
  - script: f() { X=a; }; trap f SIGTERM; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-bedc25]
  - script: f() { X=a; }; trap f HUP; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-714b54]
  - script: f() { X=a; }; trap f QUIT; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-5d3106]
  - script: f() { X=a; }; trap f ERR; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-99e03a]
  - script: f() { X=a; }; trap f USR1; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-fb4857]
  - script: f() { X=a; }; trap f exit; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-da56a7]
  - script: f() { X=a; }; trap f EXIT ERR; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-a5cc11]
  - script: trap; t; X=a
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-7ff759]
  - script: trap t EXIT; t; X=a
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b9ae15]
  - script: trap 'x; f' EXIT; f() { t; }; t; X=a
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-2dad23]
  - script: trap t ERR; X=a
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-5c3432]
  - script: f() { X=a; }; for step in f; do $step; done; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-90742a]
  - script: f() { X=a; }; for step in f; do echo $step; done; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c3589c]
  - script: f() { X=a; }; step=f; t; $step
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-ee8685]
  - script: f() { X=a; }; step=f; t; $KUBECTL get
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c5b2ca]
  - script: f() { X=a; }; t; $other
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-37a657]
  - script: f() { X=a; }; t; $other; echo f
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-29d969]
  - script: f() { X=a; }; t; $other f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-9c1c91]
  - script: f() { X=a; }; t; eval f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e60154]
  - script: f() { X=a; }; t; "time" f
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-ae273c]
  - script: f() { X=a; }; t; x | time f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-924a23]
  - script: f() { X=a; }; t; export -f f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-d9f948]
  - script: f() { X=a; }; t; eval f.g f:g f-g f_g
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-83a830]
  - script: a.b:c-d() { X=a; }; t; eval "x;a.b:c-d"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-792d8b]
  - script: log() { echo "$@"; }; log t; X=a; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-d9db86]
  - script: retry() { "$@"; }; X=a; retry t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-277a5a]
  - script: retry() { "$@"; }; retry t; X=a
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-31b6ae]
  - script: retry() { "$@"; }; f() { t; X=a; }; retry f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-96e742]
  - script: retry() { "$@"; }; f() { t; X=a; }; f
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-4f0dee]
  - script: retry() { "$@"; }; twice() { retry "$@"; }; f() { t; X=a; }; twice f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e47a5a]
  - script: retry() { "$@"; }; other() { retry x; }; f() { X=a; }; other f; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-144cd3]
  - script: retry() { "$@"; }; f() { X=a; }; t; retry f
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-8de0c3]
  - script: retry() { "$@"; }; f() { X=a; }; t; retry "x; f"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-496aa9]
  - script: retry() { "$@"; }; f() { X=a; }; retry t f
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-569e65]
  - script: f() { X=a; }; f() { :; }; f; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e9f6ca]
  - script: f() { X=a; }; ./f; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-0dc169]
