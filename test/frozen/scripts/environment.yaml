# What the container's environment, and each kind of expansion, is hashed as.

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
  env: |2-
    
                - {name: LIT, value: l}
                - {name: NUMBER, value: 5}
                - {name: LIST, value: [a]}
                - {name: BARE}
                - {name: SECRET, valueFrom: {secretKeyRef: {name: s, key: token}}}
                - {name: FIELD, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
                - {name: NEAR, valueFrom: {configMapKeyRef: {name: cm, key: k}}}
                - {name: NO_KEY, valueFrom: {configMapKeyRef: {name: cm, key: other}}}
                - {name: FAR, valueFrom: {configMapKeyRef: {name: far, key: k}}}
                - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
                - {name: BOTH, value: v, valueFrom: {secretKeyRef: {name: s, key: k}}}
                - {name: JOINED, value: "$(LIT)/$(SECRET)/$(LATER)/$$(LIT)"}
                - {name: LATER, value: first}
                - {name: LATER, value: second}
                - {name: P_over, value: env}
                - {name: S0, valueFrom: {secretKeyRef: {}}}
                - {name: F0, valueFrom: {fieldRef: {}}}
                - {name: C0, valueFrom: {configMapKeyRef: {}}}
                - {value: nameless}
              envFrom: [{prefix: P_, configMapRef: {name: cm}}, {configMapRef: {name: cm}}, {secretRef: {name: s}}]
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: cm}
    data: {k: near, over: map, number: 1, ref: $(LIT)}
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
cases:
  - note: $LIT ${LIT}
    gives: [w-754206 754206b73afb3b87ff50b8e2402bdef034a876203cf2f05cbac62d2c23c2ec34, Job j-42c8da]
  - note: $NUMBER
    gives: [w-362d07 362d0761e01963c51aa38fb653868285532809bcbd004db8c876cd0ad56befc7, Job j-a2be37]
  - note: a$LIST$BARE
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-1185b1]
  - note: $SECRET ${SECRET}
    gives: [w-386a21 386a21c10f99bd674f9e9bed8afa033a26936348482d1070669cbbf14165a94e, Job j-10f792]
  - note: $FIELD
    gives: [w-f483dd f483dd829df10663e1bc19b3d44b21292e8c17d529a0e5c0c4df75b8fc31a460, Job j-a40c12]
  - note: $NEAR
    gives: [w-e4f1c1 e4f1c169498ece23fceb9f03da08a6af10e3429f4911cc26e06fbdd4228c6d77, Job j-6005c3]
  - note: $NO_KEY
    gives: [w-00a2f9 00a2f90e72c54001d10bfa624b122d6a9ea813aa33582f9ddceaa2a3b5107b1b, Job j-e444cf]
  - note: $FAR
    gives: [w-a9a3b5 a9a3b5bd6789f99b1272bf4996eb48343502eb2a564dbc7599a5c0dd9c5e4c9a, Job j-b7e52a]
  - note: $CPU
    gives: [w-f8a555 f8a55593cf87c44d5fe67b84a003c6bec84cb106793dd9ebe4c6e2b31d5cc79f, Job j-bb57f8]
  - note: $BOTH
    gives: [w-3655a2 3655a2f2e115fc5737ce75f17d532850a7589179a273bab69fa23cbba260387f, Job j-e9436b]
  - note: $JOINED
    gives: [w-1a9b97 1a9b975e701d3e078c0467d483e34c593d8caf1f64dc8049bd810cb7d4828e80, Job j-bcb0c1]
  - note: $LATER
    gives: [w-feb103 feb1036b061d54ca64b79c82d2e35d646cd09543133392f0aea44f60763a5c18, Job j-b6b852]
  - note: $P_k $k
    gives: [w-2167b4 2167b45df84af212c601315bba98634458d8fbfea64686d752c921a16c4c55d2, Job j-9e6209]
  - note: $P_over $over
    gives: [w-177ac5 177ac55a37ecb7d768396b94dcc4f71cccc5b7d7d6d98f57383e550dcfd67685, Job j-c02c2e]
  - note: $P_number
    gives: [w-9acf7d 9acf7d79498b98d228fdeb6d570e54f9f686ab4cde2faf2a265d53c98b82532e, Job j-12facd]
  - note: $ref
    gives: [w-93c600 93c60007ff3fa78545ec03c1cd46f35468d9a045b1f2b842296ef3187de65782, Job j-09c530]
  - note: $UNKNOWN ${UNKNOWN}
    gives: [w-9d5183 9d5183f27c1988eeecb6488972d8409ee3d2e92e27ed49775eacbc4242f02cf3, Job j-040917]
  - note: $S0 $F0 $C0
    gives: [w-2cff17 2cff17c443fd919d4a0c71211b6e708a897c4262b004d6a1b9ae8224ffe97a84, Job j-b32aa3]
  - note: $(LIT) $(SECRET)
    gives: [w-4d99ce 4d99cecd725bfdb463fa7f021d0756a9dfcca9be84c758b67c66adbde9f8e8e2, Job j-c39bd7]
  - note: $$LIT
    gives: [w-21c628 21c628649b41a64a99533957b0c0851b2bcd129f99086e5022040fe583342a52, Job j-9e7494]
  - note: $$$$
    gives: [w-e210e6 e210e65c97deba780d1c07a25531627fef1113478a891254f99ef34e618bac6b, Job j-69d1f0]
  - note: \$(LIT)
    gives: [w-f8690b f8690b16dd21f428890a52562c0c7e45ca3334e627ae88a70dfadbea15d3aae1, Job j-9b439c]
  - note: \$$(LIT)
    gives: [w-93c600 93c60007ff3fa78545ec03c1cd46f35468d9a045b1f2b842296ef3187de65782, Job j-fd3c97]
  - note: $(date +%s)
    gives: [w-60f20d 60f20d48dab5b9994963f18712c0b7f3d6bf5faa0c17c0c13b93ea6ac1d2fdb1, Job j-4b8330]
  - note: "`id -u`"
    gives: [w-98b0c5 98b0c5a5caa6c4426e05c76687f307bcfa7a2ae8794a7a7bbf5ece0aeb05d37f, Job j-2b1b54]
  - note: "`echo \\`id\\``"
    gives: [w-0d5510 0d55105a091ceeafe7081ca70eca215a606b0c632702e4b5cc4ef37cceab47a3, Job j-a28b66]
  - note: $((1 + 2))
    gives: [w-61e9ed 61e9edb0ac9195dc243f5d793ec7e71a03d6c0ddc4ec185369972bf80c71dab8, Job j-e0ce1a]
  - note: '$(echo "a: b #c")'
    gives: [w-e86501 e86501d436a1ddc980f212ae20b4005cd5480b1e9f067400df77b1b289e37b42, Job j-9c0ad2]
  - note: $(echo $(SECRET))
    gives: [w-61e6f5 61e6f554db5a0b5c0ce2724e3511454f1c91f04910e9877a132ffe95e2b0ec8c, Job j-6205d4]
  - note: $(echo $LIT)
    gives: [w-a87f66 a87f66afe98677136a00e941e80c8503c0a92fafa7f0dbbec6d78d147e4b9420, Job j-112a29]
  - note: ${LIT:-d}
    gives: [w-73888a 73888a357d21ab6191f580fe9242c06f8189f7444c68b084cbcbb7ed8efc4304, Job j-826626]
  - note: ${#LIT} ${LIT%l} ${!LIT} ${LIT[0]}
    gives: [w-a6d430 a6d4307a9c458ae89ed018d83cb90e99a278e03d18aa9c476e14204d2c999de4, Job j-df4e42]
  - note: $1 $@ $? ${10}
    gives: [w-ef35de ef35de0c799226e18be3f3e98f688ddf8e4a2ab714da3aa41168d30188291a3b, Job j-18c686]
  - note: a\$LIT \`b\` \\ \n \" $
    gives: [w-7f1c10 7f1c10a9a1bb00a2596f18f2826a46d3696e1aa958e7b75b074baf422e34c1e4, Job j-beaf07]
  - note: "'$LIT' \"$LIT\" $'a' ~ *"
    gives: [w-1acdb2 1acdb2b41e6a5c5f725ed5d8361a51307954dd573cf7d89a18dfe7bcdced27a5, Job j-4e115d]
  - note: |-
      a\
      b
    gives: [w-de6ac5 de6ac54a9140c42840f6d4107efc81f9473ea7dfa2df2b4545f61254c6c54b5d, Job j-4b9919]
  - script: |-
      X=$SECRET
      %{use}
    note: $X
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-aa3ed1]
  - script: |-
      X=$NEAR
      %{use}
    note: $X
    gives: [w-e4f1c1 e4f1c169498ece23fceb9f03da08a6af10e3429f4911cc26e06fbdd4228c6d77, Job j-438829]
  - script: |-
      X=$(LIT)
      %{use}
    note: $X
    gives: [w-21c628 21c628649b41a64a99533957b0c0851b2bcd129f99086e5022040fe583342a52, Job j-6ac6e7]
  - script: |-
      X=$(SECRET)
      %{use}
    note: $X
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-851a48]
  - script: |-
      X=${LIT:-d}
      %{use}
    note: $X
    gives: [w-b633e9 b633e993e390e4c6fb0a940b034a35108772cac1ef849291b2256f947c3316d1, Job j-5467db]
  - script: |-
      X=a; Y=`echo \`X=b\``
      %{use}
    note: $X
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-9d92f2]
  - script: |-
      X=a; X=b `echo \$X`
      %{use}
    note: $X
    gives: [w-af1381 af138141182362b3c4b4edf14fe09b69e21b402c7c7e6e3741b2107cdf6dfc12, Job j-7caf07]
