# How a scalar is read before it is hashed.

parts:
  input: |
    %{template}      extra: %{value}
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
  - value: y
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: Y
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: yes
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: Yes
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: YES
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: yEs
    gives: [w-c886e3 c886e34d7cf58e6e92f3665699fe5dc04aad747b1db76b72b3d6316dd5d95c10]
  - value: "true"
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: "True"
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: "TRUE"
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: on
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: On
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: ON
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: n
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: N
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: no
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: No
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: NO
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: "false"
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: "False"
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: "FALSE"
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: off
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: Off
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: OFF
    gives: [w-7eae2c 7eae2c791c186933a827d8258af45251104a6edb263b18d7e34f1479e73477ad]
  - value: "~"
    gives: [w-3b4ba8 3b4ba8401e300edd10c1be5ad500ec55d8acfa91bb73978b674ba0729d876e06]
  - value: "null"
    gives: [w-3b4ba8 3b4ba8401e300edd10c1be5ad500ec55d8acfa91bb73978b674ba0729d876e06]
  - value: "Null"
    gives: [w-3b4ba8 3b4ba8401e300edd10c1be5ad500ec55d8acfa91bb73978b674ba0729d876e06]
  - value: "NULL"
    gives: [w-3b4ba8 3b4ba8401e300edd10c1be5ad500ec55d8acfa91bb73978b674ba0729d876e06]
  - value: nULL
    gives: [w-6691b6 6691b61df2adf8983fabb79d3c4d33ce8ad9c9ab88deaff039cd3054cfdba90c]
  - value: '"yes"'
    gives: [w-c9eacc c9eacc98b688c17d74ec2673dd1e504a68a29346b03cfb30171bcb484578d669]
  - value: "'true'"
    gives: [w-919048 919048de42c148f2fe4059af51035d346372bdffcee4ade07db50a6703a3ff63]
  - value: '"null"'
    gives: [w-90810e 90810ed6713fb0954952aa759c9c4297d00a8fd31dd5846c508fe175c4059ce7]
  - value: "0"
    gives: [w-b7439b b7439bc2cc3bbf38714e62fa367041ea538fff250c813e48062229d0cecb2005]
  - value: "-0"
    gives: [w-b7439b b7439bc2cc3bbf38714e62fa367041ea538fff250c813e48062229d0cecb2005]
  - value: "+1"
    gives: [w-fbf28b fbf28b353e5a3e2171e4f179e2d0fe6743a96590459dc8e6263f5ab86dab1f47]
  - value: "-1"
    gives: [w-1f167c 1f167ca79525f9b9b416bbd27e360616cdf009d4579e8190f6db55f4637a6468]
  - value: "420"
    gives: [w-bce77d bce77d6031bb14c5d35ff2985975ef2f9fd00aaae8991136b9301f25bef6d231]
  - value: "0644"
    gives: [w-bce77d bce77d6031bb14c5d35ff2985975ef2f9fd00aaae8991136b9301f25bef6d231]
  - value: "0o644"
    gives: [w-bce77d bce77d6031bb14c5d35ff2985975ef2f9fd00aaae8991136b9301f25bef6d231]
  - value: 0O644
    gives: [w-bce77d bce77d6031bb14c5d35ff2985975ef2f9fd00aaae8991136b9301f25bef6d231]
  - value: "0x1A4"
    gives: [w-bce77d bce77d6031bb14c5d35ff2985975ef2f9fd00aaae8991136b9301f25bef6d231]
  - value: 0X1a4
    gives: [w-bce77d bce77d6031bb14c5d35ff2985975ef2f9fd00aaae8991136b9301f25bef6d231]
  - value: -0x10
    gives: [w-d99eb7 d99eb7f631a35cd9c32f6ecce270c03b1dcd17cd0448226e7c04f4b53b143392]
  - value: 0b101
    gives: [w-c4dec2 c4dec2188456d01f8ee53dfe59a8c92582ab4afea2ba50a48350370aaacd63e5]
  - value: -0b101
    gives: [w-818a25 818a251abde75f058b2e2d634376e55fc38ef2c84ec98eecd7ec0f7be1964043]
  - value: 0b-101
    gives: [w-818a25 818a251abde75f058b2e2d634376e55fc38ef2c84ec98eecd7ec0f7be1964043]
  - value: "08"
    gives: [w-8e2119 8e2119861a286b12fa340d639a84bc691f03bb963f11362d8cc5b01505534135]
  - value: "089"
    gives: [w-c01c79 c01c79f621d4b5b90bb4602521ad669613ea4c794a5befa9db6346738a4252cf]
  - value: 1_000
    gives: [w-6ccfe9 6ccfe9bc8c1379dc1ac8d49adc69f8c4f752a69dfe7c2e7f5f7ba8bbc38d0721]
  - value: 1__0
    gives: [w-57833c 57833c1d981475bcab4ff55831aab9654a382daa24d46b4d05d3e95409f7597f]
  - value: _1
    gives: [w-6879a6 6879a68f54d1b2ed87f88a955c9bd7cc095a41b8ea8b8a5386944037012fd4c1]
  - value: 0_7
    gives: [w-cef2b6 cef2b60a18699549b9a06f564397d8dd4403cd668102a08a2059632b1759a1eb]
  - value: "1.0"
    gives: [w-fbf28b fbf28b353e5a3e2171e4f179e2d0fe6743a96590459dc8e6263f5ab86dab1f47]
  - value: "1.50"
    gives: [w-34fe33 34fe33ad5ae3ed0a52c75ccd0ab5cece50c0c1c6c654ff4cae7ed8367efa4359]
  - value: "1."
    gives: [w-fbf28b fbf28b353e5a3e2171e4f179e2d0fe6743a96590459dc8e6263f5ab86dab1f47]
  - value: ".5"
    gives: [w-9ef37b 9ef37bc497e5b24c2bc40349d19b3a05128d8a2c56b96dcb061e5bf5e3a63c88]
  - value: "-.5"
    gives: [w-3d4082 3d4082b77acd202e9f81c145aa38766c4bfeb3e48bbf2c1696739dae1d085990]
  - value: "+.5"
    gives: [w-9ef37b 9ef37bc497e5b24c2bc40349d19b3a05128d8a2c56b96dcb061e5bf5e3a63c88]
  - value: ._5
    gives: [w-94a97f 94a97f90794e32029d9451f9faf3545b8027759c07f4e852accddf8b03d3b0a7]
  - value: .5_5
    gives: [w-9dc62d 9dc62de3f067eef85cee89e82a1da15d19b31155a73676449c485f9bf0ec7556]
  - value: "1e3"
    gives: [w-6ccfe9 6ccfe9bc8c1379dc1ac8d49adc69f8c4f752a69dfe7c2e7f5f7ba8bbc38d0721]
  - value: "1E3"
    gives: [w-6ccfe9 6ccfe9bc8c1379dc1ac8d49adc69f8c4f752a69dfe7c2e7f5f7ba8bbc38d0721]
  - value: "1e-7"
    gives: [w-03f2df 03f2dfdaa0bb49f85a6765ca2cd828f0cceeb295cd1d31f875010fe5eaaf58da]
  - value: "1e21"
    gives: [w-7e5b99 7e5b9963464e2f7855a45b370e0645fdc43097c8c42540f8fc0735344f82efa5]
  - value: "1.5e300"
    gives: [w-2e2a9b 2e2a9b56024e75a302b8e7866a475e050bcccaab177968f58171cc5eab3a380d]
  - value: "1e999"
    gives: [w-22d88a 22d88afb7bdc0e572778a4ed8c5a867c744d93e7f46359304c529d71f363b830]
  - value: "-0.0"
    gives: [w-b7439b b7439bc2cc3bbf38714e62fa367041ea538fff250c813e48062229d0cecb2005]
  - value: "0.1"
    gives: [w-1771b6 1771b672e13a6f86e95f2aa3563a621b16f1e7e428c342e56fe2cf4402237474]
  - value: "0.000001"
    gives: [w-6ef7b7 6ef7b74e1183789ac85678c39d33415fcf10da0961ba820a268890cdb688a06b]
  - value: "123456789.125"
    gives: [w-a67018 a670186030a15d91eb0ddd5abf7c6a70e5aff5ee476024663934d6e08cd4b0d2]
  - value: "9007199254740991"
    gives: [w-613320 6133204687608164a91178b45999bb3981a56a2692af3cc3ee598828fd00f016]
  - value: "-9007199254740991"
    gives: [w-6ab4f1 6ab4f19d2e6d88c11b64f133c92b807f46bdf16824d9d0cdd33d0b6f3e726e6c]
  - value: "9007199254740992"
    gives: [refused invalid-template]
  - value: "18446744073709551616"
    gives: [refused invalid-template]
  - value: "0x7fffffffffffffff"
    gives: [refused invalid-template]
  - value: ".inf"
    gives: [refused invalid-template]
  - value: "-.INF"
    gives: [refused invalid-template]
  - value: ".nan"
    gives: [refused invalid-template]
  - value: 1:30
    gives: [w-29770f 29770fe34ad5381dd1392df03908c599e6ac5923d7e9a1805f7dd6965f6ad1ba]
  - value: 12:30:45
    gives: [w-195102 195102e05c6cf45c98f23a128823853f273c1d699b2a262d0ccde058097b9242]
  - value: 2024-01-02
    gives: [w-d92866 d928666919cd188441dee9ea12adcff0215558df6a2957fb702f16ee2089a65b]
  - value: 2024-01-02T03:04:05Z
    gives: [w-65a192 65a19253b2a69069463fd3e3b30a98ef31881dc6a14190a286e4b377e286a688]
  - value: 1.2.3
    gives: [w-a76389 a76389dd83c07251a27a69f6cc11ca3ef3418deaf76ee9b6454209dad87f26ed]
  - value: v1.10
    gives: [w-2bdfe9 2bdfe9e9fa1455b1f73087ca995a29ba765b3837363ff14678648b1ca196d2bb]
  - value: '"1.10"'
    gives: [w-cc1dc4 cc1dc431985ab96a806128142496b316b925de00ab0207bc57b0b90f5de1be09]
  - value: "1.10"
    gives: [w-b75245 b75245826267ae6321cf306df2e1ec04ad227a039986e54096b962eb5f67d217]
  - value: =
    gives: [w-b8e2b5 b8e2b55d01785137589d51bf16676e1d054716cd0ff243e13d21bad70ef51573]
  - value: <<
    gives: [w-f00ed9 f00ed9d83785405ca4c205b335c885d258af1c8d56e847d98102c61251971269]
  - value: '""'
    gives: [w-b06561 b06561e3adb2793c5ed41e6aeb428228aabcdc870a8eea25e95dc66a8b0891fa]
  - value: "''"
    gives: [w-b06561 b06561e3adb2793c5ed41e6aeb428228aabcdc870a8eea25e95dc66a8b0891fa]
  - value: "[]"
    gives: [w-87ce7e 87ce7efd84815af2d0eb107c6f54faccdf35208b62742581aee61415a5e934f0]
  - value: "{}"
    gives: [w-dd1e70 dd1e70460cfb44b9c6494d65646d235c1d714337bd66a04244f1eaff9d403ca6]
  - value: "[[]]"
    gives: [w-30e66c 30e66c971b379aaacdff34ab3e37eb2a659746e24ec626b200bb45301af4197e]
  - value: "[null]"
    gives: [w-887a6d 887a6db6f1ed4351d1a35572254e443b88fdd6196b5d7e3a7b39b0ad004a8b0e]
  - value: "[{}]"
    gives: [w-b72e1c b72e1cbf18468cd6dbd87a83b42b3e11c6c371f4fe28d7fca15116dc62918b94]
  - value: é
    gives: [w-a4b5eb a4b5ebb58d7e998bb5c30cc8bccdf5cf7be1bce2289e11497393a0ba1c6e477e]
  - value: 日本語
    gives: [w-ec62a7 ec62a7b7bc015e62e8995ec86fd0b3b442befb401338b96f60179c8b0eac6f54]
  - value: 😀
    gives: [w-2fa663 2fa66382715a83aa255754faf69840702eb321f71841ed652c36c7e10d01a8d1]
  - value: a#b
    gives: [w-671ea8 671ea8e6fd6f279536fb0be97dcd41e3460782d0d228aeec4a734f6378b4eb39]
  - value: ""
    gives: [w-3b4ba8 3b4ba8401e300edd10c1be5ad500ec55d8acfa91bb73978b674ba0729d876e06]
  - value: "a #b"
    gives: [w-d7fab9 d7fab9b87db32c40cda0642023e9dde8a91582672bcdcb891ff62f61e295ac69]
  - value: "!!str 1"
    gives: [w-87ead8 87ead83ac94f1c8eb3ebfd9eb260434f3497b58b792ebe3412433d8b4d9a3030]
  - value: "!!str yes"
    gives: [w-c9eacc c9eacc98b688c17d74ec2673dd1e504a68a29346b03cfb30171bcb484578d669]
  - value: '!!int "1"'
    gives: [w-fbf28b fbf28b353e5a3e2171e4f179e2d0fe6743a96590459dc8e6263f5ab86dab1f47]
  - value: "!!float 1"
    gives: [w-fbf28b fbf28b353e5a3e2171e4f179e2d0fe6743a96590459dc8e6263f5ab86dab1f47]
  - value: '!!bool "yes"'
    gives: [w-c22edc c22edcf7ce56c2559fad30e3e8c49b9c505a5db4d81e18aa48126b21d7362ca3]
  - value: '!!null ""'
    gives: [w-3b4ba8 3b4ba8401e300edd10c1be5ad500ec55d8acfa91bb73978b674ba0729d876e06]
  - value: "!!int a"
    gives: [refused invalid-yaml]
  - value: "!!binary aGk="
    gives: [w-df06f2 df06f2f1f652bcb1a4b02edc1a63713fc5b9e24caf1603d5cbbaa620b7e1b8b8]
  - value: "!own 1"
    gives: [w-87ead8 87ead83ac94f1c8eb3ebfd9eb260434f3497b58b792ebe3412433d8b4d9a3030]
  - value: '"a\tb\n\u00e9\x41\\\"\0"'
    gives: [w-259659 2596594ab823822df82b01d4b780f10cbe1a4c12125640c735cf87f6900b2506]
  - value: '"e\u0301"'
    gives: [w-749d9f 749d9f7302f5c9f182cdff82e75a26686137bb3d91e86814c151d7802c5770fb]
  - value: '"\U0001F600"'
    gives: [w-2fa663 2fa66382715a83aa255754faf69840702eb321f71841ed652c36c7e10d01a8d1]
  - value: "'it''s'"
    gives: [w-1f3003 1f30033e7a3fa74b88d0f744e075cf61d2b17bbcca1babe51200c29c0dbe4f64]
  - value: '"<a> & b"'
    gives: [w-7f2255 7f22554b7ae680c937ee6959b8d90b187b485c4f2b194ac9d3af94ab5ca57d90]
  - value: |-
      a
              b

              c
    gives: [w-32f62f 32f62f7f96cca871a155a394f11e8db044629896c39f2b11e4ac01477374be41]
  - value: |-
      "a\
              b"
    gives: [w-b20b7a b20b7ad7719f651a692c685a897098275db95cd75298188295190918d8a05dfe]
  - value: |
      |
              a
              b

                c
    gives: [w-1ac74c 1ac74c9aaff8b099cc29eaddcb6c37c3a3cc6ca0202b6e6ab0e641702567d5c2]
  - value: |
      |-
              a
              b

                c
    gives: [w-a014c6 a014c6ff1ea40d2a1a92bbdad3795320ff3aead43d7481b9955a6ed6581d44d7]
  - value: |
      |+
              a
              b

                c
    gives: [w-ea4e92 ea4e92a3a08bbfa9c1e6bca8e4fdefb0afe9e0a2fd96f3be42478b5d78865a7a]
  - value: |
      >
              a
              b

                c
    gives: [w-f03c19 f03c196083bbef1df6101c5a2921f7a567ee1f2de6c2498ce35b65f6c5c48659]
  - value: |
      >-
              a
              b

                c
    gives: [w-7f748e 7f748e308cba72c3a7711873044bc052a936c478058338459eb5cc8d0f682605]
  - value: |
      >+
              a
              b

                c
    gives: [w-9a3751 9a3751533390e891ddab464900bf25c5af380d44874eea33a2ed81bd75dd1d6f]
  - value: |
      |2
              a
              b

                c
    gives: [w-1ac74c 1ac74c9aaff8b099cc29eaddcb6c37c3a3cc6ca0202b6e6ab0e641702567d5c2]
  - value: '[1, "1", true, null, [a], {b: c}]'
    gives: [w-770086 770086270124f53568e49b06b90a53ad6712554b799275b1a293675b802d15fc]
  - value: '{b: 1, a: 2, B: 3, "10": 4, "9": 5, é: 6, 😀: 7, ｚ: 8}'
    gives: [w-947012 9470128fce69c13e0ef73d509766e3238434b0503b28569661fd9a85d90d7e12]
  - value: "{1: a, yes: b, 1.5: c, 0x10: d}"
    gives: [w-d56dda d56dda5bb4c99ea57a56d73b2a8c31944bfba2e67f4a94d3b08e7f3521b5e690]
  - value: "{a: 1, a: 2}"
    gives: [w-b09b7a b09b7a4fab96fe238d983893eaee7e050102d6482aa1b17f72f8a932d9143e35]
  - value: "{a, b: }"
    gives: [w-c8e794 c8e794db54a2fcb1151616cf431aea7a19794d5f76ed895a53fdcef914cb2dbd]
  - value: "{length: 1, constructor: 2, __proto__: 3, toJSON: 4}"
    gives: [w-c01fce c01fcee04281793fd6af3b0401c5a810838da75f2c64731c92829fcbe900bbdd]
