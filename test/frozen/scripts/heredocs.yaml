# The forms of a heredoc, and of the script around it.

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
  whole: "%{script}"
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
cases:
  - about: <<EOF
    script: |
      kubectl apply -f - <<EOF
      %{template}EOF
    note: |-
      $X \$X \\ $(X) a\
                    b
    gives: [w-4977a9 4977a96283d2dad8dd275c8167f42994c60e5a22dd8a9c3b54f84d39803fb2cc, Job j-61d489]
  - about: <<'EOF'
    script: |
      kubectl apply -f - <<'EOF'
      %{template}EOF
    note: |-
      $X \$X \\ $(X) a\
                    b
    gives: [w-e95b5a e95b5a9cdce88ae504fed602b63fbc7d00bf7718f879d5c94ff31331b9c8a2ac, Job j-c023e4]
  - about: <<"EOF"
    script: |
      kubectl apply -f - <<"EOF"
      %{template}EOF
    note: |-
      $X \$X \\ $(X) a\
                    b
    gives: [w-e95b5a e95b5a9cdce88ae504fed602b63fbc7d00bf7718f879d5c94ff31331b9c8a2ac, Job j-376885]
  - about: <<\EOF
    script: |
      kubectl apply -f - <<\EOF
      %{template}EOF
    note: |-
      $X \$X \\ $(X) a\
                    b
    gives: [w-e95b5a e95b5a9cdce88ae504fed602b63fbc7d00bf7718f879d5c94ff31331b9c8a2ac, Job j-83d2e4]
  - about: <<-EOF
    script: |
      kubectl apply -f - <<-EOF
      %{template}EOF
    note: |-
      $X \$X \\ $(X) a\
                    b
    gives: [w-4977a9 4977a96283d2dad8dd275c8167f42994c60e5a22dd8a9c3b54f84d39803fb2cc, Job j-864460]
  - about: <<-'EOF'
    script: |
      kubectl apply -f - <<-'EOF'
      %{template}EOF
    note: |-
      $X \$X \\ $(X) a\
                    b
    gives: [w-e95b5a e95b5a9cdce88ae504fed602b63fbc7d00bf7718f879d5c94ff31331b9c8a2ac, Job j-1150f6]
  - about: <<-EOF with tabs
    script: |
      kubectl apply -f - <<-EOF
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
      EOF
    note: $X	a
    gives: [w-6cd37b 6cd37b7812c2c33e5bf2c6ab2a6ea84890e4021d5a8e72246aed2c0fa4b569e1, Job j-0ebf02]
  - about: <<-'EOF' with tabs
    script: |
      kubectl apply -f - <<-'EOF'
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
      EOF
    note: $X	a
    gives: [w-0395db 0395db6b7029d95fd009795d4785b726604a11557c82725d123e4ced8af57dc5, Job j-e8384e]
  - script: |
      kubectl apply -f - <<-EOF
      %{template}EOF
    note: |-
      a
      \
      	              b
    gives: [w-1c8ef1 1c8ef172f01313f1e916abd382d8fee41239abd37a77f1e2beca9573d52267f7, Job j-05c766]
  - script: |
      kubectl apply -f - <<-EOF
      %{template}EOF
    note: |-
      a
      	\
      	              b
    gives: [w-1c8ef1 1c8ef172f01313f1e916abd382d8fee41239abd37a77f1e2beca9573d52267f7, Job j-43fc44]
  - script: |
      kubectl apply -f - <<-EOF
      %{template}EOF
    note: |-
      a\
      \
      	b
    gives: [w-ecad51 ecad5131e6f2f95ac8e822103bd2aef776abf5976bf3c2d88f26a6f8bd44bf48, Job j-28d8bd]
  - script: |
      kubectl apply -f - <<-EOF
      %{template}EOF
    note: |-
      $X\
      	b
    gives: [w-487501 487501a35fb6b19c7445e779ce4c6051234182e8f173b85d2890ca7cc3dbf74a, Job j-730647]
  - script: |
      kubectl apply -f - <<-EOF
      %{template}EOF
    note: |-
      $X
      	              b
    gives: [w-57d223 57d2233059b5db165966218659841918f7547f61dc37b756f9f088f91d538e06, Job j-50ef66]
  - note: |-
      $\
      {X}
    gives: [refused unresolved-template]
  - note: |-
      $X\
      Y
    gives: [refused unresolved-template]
  - note: |-
      \$X\
      Y
    gives: [w-6c2c27 6c2c27eb3301ee7935bf6fb56058a38eb19c87b8f10726f83a6e407683e67a68, Job j-756454]
  - note: |-
      \\$X\
      Y
    gives: [refused unresolved-template]
  - note: |-
      $X\
       Y
    gives: [w-faa8d3 faa8d305ec56046d8b9c02cfc46486fad3a5b0218b448ebd3b419efbf82918dc, Job j-aad25d]
  - script: |
      kubectl apply -f - <<'EOF'
      %{template}EOF
    note: |-
      $X\
                    Y
    gives: [w-2745aa 2745aaf7c3b1d86036ee4b6af3bf13d1305c92697a9669f0227d377745658a84, Job j-3c4dfd]
  - name: $X
    gives: [env-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-099503]
  - name: ${X}-a
    gives: [env-a-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-cb2ad8]
  - name: '"$X"'
    gives: [env-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-42ec0d]
  - name: $UNKNOWN
    gives: [refused unresolved-template]
  - name: $(date)
    gives: [refused unresolved-template]
  - script: |-
      X=a
      %{use}
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-81925b]
  - script: "%{use}X=a"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-c531c1]
  - script: X=a %{use}
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-85a097]
  - script: X=a; X=b %{use}
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-b0320b]
  - script: |
      kubectl apply -f - ${X:=a} <<EOF
      %{template}EOF
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-f9be9a]
  - script: |-
      X=$(cat <<EOF
      %{template}EOF
      )
      echo "$X" | kubectl apply -f -
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-7d1fff]
  - script: |
      read X <<EOF
      %{template}EOF
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-87b73a]
  - script: |
      { cat; X=a; } <<EOF
      %{template}EOF
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-096d50]
  - script: |
      cat <<EOF | sed s/a/b/ | kubectl apply -f -
      %{template}EOF
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-d3cf7c]
  - script: |-
      cat >/tmp/t <<EOF
      %{template}EOF
      kubectl apply -f /tmp/t
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-f86f09]
  - script: "%{use}fi"
    gives: [refused unresolved-template]
  - script: |-
      kubectl apply -f - <<EOF
      %{template}
    gives: [refused unresolved-template]
  - script: |
      kubectl apply -f - <<EOF
      %{template}$(more)
      EOF
    gives: [refused unresolved-template]
  - script: |
      kubectl apply -f - <<EOF
      a: [
      ---
      %{template}EOF
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-cd26be]
  - script: |
      kubectl apply -f - <<EOF
      kind: Other
      ---
      %{template}---
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: x}
      spec: {template: {spec: {generateType: worker}}}
      EOF
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, x-42b3ca 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db, Job j-652d7d]
  - script: |
      kubectl apply -f - <<EOF
      {"apiVersion": "bootstrap.cluster.x-k8s.io/v1alpha3", "kind": "TalosConfigTemplate", "metadata": {"name": "$X"}, "spec": {"template": {"spec": {"generateType": "worker"}}}}
      EOF
    gives: [env-42b3ca 42b3ca437da75b3ed582c0f58f932362dbdc06fd4cb9cda6fc31c8c4b39f68db, Job j-38ef80]
  - script: |-
      kubectl delete -f - <<EOF
      %{stub}EOF
      %{use}
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-fb1336]
  - script: '%{use}kubectl -n "$X" delete talosconfigtemplate w'
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-93a1ee]
  - script: |-
      N=w
      %{use}kubectl get "talosconfigtemplates/$N"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-cfdc2a]
  - script: "%{use}%{use}"
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-f7ffb3]
  - about: |-
      data: |-
        a: $T
    script: |
      kubectl apply -f - <<EOF
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec:
        template:
          spec:
            generateType: worker
            data: |-
              a: $T
      EOF
    gives: [w-4736a5 4736a57d054ddd59669ece139345c21b1cb632e0c8ca35f0ff7d866d77e72bb7, Job j-ec4fdc]
  - about: 'data: "a: $T"'
    script: |
      kubectl apply -f - <<EOF
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec:
        template:
          spec:
            generateType: worker
            data: "a: $T"
      EOF
    gives: [w-4736a5 4736a57d054ddd59669ece139345c21b1cb632e0c8ca35f0ff7d866d77e72bb7, Job j-e415f0]
  - about: "data: $T"
    script: |
      kubectl apply -f - <<EOF
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec:
        template:
          spec:
            generateType: worker
            data: $T
      EOF
    gives: [w-c28a50 c28a5088cd46556831443dae36ef88859382cade724db24fe08f5df0bd3d6786, Job j-353103]
  - about: |
      data: >+
        a: $T
    script: |
      kubectl apply -f - <<EOF
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec:
        template:
          spec:
            generateType: worker
            data: >+
              a: $T

      EOF
    gives: [w-4736a5 4736a57d054ddd59669ece139345c21b1cb632e0c8ca35f0ff7d866d77e72bb7, Job j-4db2fc]
  - about: 'data: "a: $X"'
    script: |
      kubectl apply -f - <<EOF
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec:
        template:
          spec:
            generateType: worker
            data: "a: $X"
      EOF
    gives: [w-239eef 239eef548b1e315c085ed57ce81c98ef8069972a1b3878044a98f3d2c9e85875, Job j-3e8ed6]
  - about: |-
      strategicPatches:
        - |-
          debug: $T
        - "debug: true"
    script: |
      kubectl apply -f - <<EOF
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec:
        template:
          spec:
            generateType: worker
            strategicPatches:
              - |-
                debug: $T
              - "debug: true"
      EOF
    gives: [w-382d18 382d18974dc66752a79783d009587b0f386d6116141ded033b240dd3fa77c5fb, Job j-3cea5e]
  - about: a variable that holds several lines
    env: '[{name: X, value: "name: w\n  labels: {a: $b}"}]'
    template: |
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata:
        $X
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
    note: a
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-a1a1dc]
  - about: a value that YAML reads as a number
    env: '[{name: X, value: "0644"}]'
    template: |
      apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
      kind: TalosConfigTemplate
      metadata: {name: w}
      spec: {template: {spec: {generateType: worker, extra: $X}}}
    gives: [w-c3cf8b c3cf8be4aff730559476d12ad3d841933dcffc697d2cd98a0b185f302991d2cf, Job j-4b172f]
  - about: an API version from the running script
    template: |
      apiVersion: $V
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
    gives: [refused unresolved-template]
  - about: only the version from the running script
    template: |
      apiVersion: bootstrap.cluster.x-k8s.io/$V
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
    gives: [w-ea6993 ea69937100919e894bb69fdccc72f2f0cbae7f0ad3dd6b8a59d6612719a87c92, Job j-e5dcc6]
