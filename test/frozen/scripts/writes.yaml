# What counts as a write of X, and when its value is literal. The function `t` applies a template that holds $X.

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
  - script: t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-e88458]
  - script: X=a; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-2dc17c]
  - script: X=; t
    gives: [w-263109 263109a57db3d423365336a4f3d9ecee78c4346f055c9227b6cb4324d087923d, Job j-ff12ca]
  - script: X='a b'"c $Y"; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-f44ee2]
  - script: Y=y; X='a b'"c $Y"\ d; t
    gives: [w-c47eb1 c47eb183e81a60fc36fdfd9a9cae262122d38740da09709a4a253b375670be27, Job j-63f5c5]
  - script: X=$X-a; t
    gives: [w-48fd96 48fd96a5b91483ecde59d58c2624fda4e19024b344ace6e71632a07c62082130, Job j-ff9e2b]
  - script: Y=a; Z=$Y; X=$Z$Y; t
    gives: [w-6fed47 6fed47075bf2b7aefc78252e44290ce8a9719bda6fa1ae47da8b9a412f491c22, Job j-558807]
  - script: Y=a X=$Y; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-9a1758]
  - script: X=$Y Y=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-993de9]
  - script: export Y=a X=$Y; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-6a1112]
  - script: X=$(date); t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-9450df]
  - script: X=$'a'; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-aa10ba]
  - script: X=$"a"; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-fcd8da]
  - script: X=a*; t
    gives: [w-2e49f9 2e49f903f726ec09c853878a127ac3fbdb31170cf3e93b52c85a622fc4c5258d, Job j-dbcee1]
  - script: X=[ab]?; t
    gives: [w-83b0c0 83b0c03c6207c7abddbc477686895536f0e647dc632322828e9a23fdebdb83d4, Job j-67f7da]
  - script: Y=a; X=[$Y]; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-07b55a]
  - script: X={a,b}; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-a5a933]
  - script: X=~/a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-8f5c33]
  - script: X=a:~/b; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b48ccb]
  - script: X=a~; t
    gives: [w-44cdea 44cdeac0c086d4f1c421378082e792655075039189b2a084c7a558ed1200c8e6, Job j-7119c7]
  - script: X="~"; t
    gives: [w-7727d8 7727d8af417ad286d49ad4906fca73a6ba560e4942446d5e00f2e1f18f4c164b, Job j-10a6fa]
  - script: X=(a b); t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-fa4c13]
  - script: X[0]=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-3f09a3]
  - script: X+=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-08f42c]
  - script: X=a; X=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-895f90]
  - script: export X=a; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-cb6b01]
  - script: readonly X=a; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-57c215]
  - script: declare X=a; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-9203e1]
  - script: typeset X=a; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-c8d899]
  - script: declare -r X=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-067579]
  - script: export "X=a"; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b210cf]
  - script: export X; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c62759]
  - script: /bin/export X=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-161afb]
  - script: env X=a true; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-5af116]
  - script: echo X=a; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-00608e]
  - script: eval X=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-2fa515]
  - script: eval "X=a"; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-374118]
  - script: eval X; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-1609c3]
  - script: eval "Y=b; X=a"; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-04a85c]
  - script: read -r X; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-169262]
  - script: read -r XY; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-692f1b]
  - script: read -r 1X; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-8fdb27]
  - script: unset X; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-dd0a03]
  - script: getopts a X; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-6bf0f7]
  - script: mapfile X; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-567d11]
  - script: readarray X; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-dcc4fd]
  - script: let X=1; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-00b1c1]
  - script: printf -v X a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-393430]
  - script: printf -v Y X; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-e5e6bd]
  - script: printf %s X; t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-d4c11c]
  - script: for X in a; do :; done; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-570254]
  - script: select X in a; do :; done; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-d341c9]
  - script: ": ${X:=a}; t"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e7fd71]
  - script: ": ${X=a}; t"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-e31e7f]
  - script: ": ${X:-a} ${X#a} ${#X}; t"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-88704b]
  - script: ((X = 1)); t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-ef6b94]
  - script: ((X += 1)); t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-363707]
  - script: ((X <<= 1)); t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-9b6aa0]
  - script: ((X == 1, X <= 1, X >= 1, X != 1, X + 1, -X)); t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-10665e]
  - script: ((X++)); t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-39a9a0]
  - script: ((--X)); t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-4caa3a]
  - script: (($X = 1)); t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-0a6894]
  - script: ((1 = 1, 1++)); t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-ec717a]
  - script: ": $((X = 1)); t"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-34f77f]
  - script: X=a && t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-f35b68]
  - script: true && X=a && t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-af2d42]
  - script: true && X=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-ed568e]
  - script: X=a && true; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-a50ac1]
  - script: X=a || true; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-722ea3]
  - script: X=a || t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-7f034f]
  - script: true || X=a; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b4304c]
  - script: true || X=a && t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-629410]
  - script: X=a & t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-18eb3f]
  - script: "{ X=a; }; t"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-c1dc03]
  - script: "{ X=a; t; }"
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-570876]
  - script: if true; then X=a; fi; t
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-d9615a]
  - script: if true; then X=a; t; fi
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-57711a]
  - script: if X=a; then t; fi
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-9fea70]
  - script: "! X=a; t"
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-d4c566]
  - script: X=a >/dev/null; t
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-829101]
  - script: while x; do X=$X; t; done
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-1235ab]
  - script: while x; do X=a; t; done
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-c80233]
