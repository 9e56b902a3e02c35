apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: demo
  namespace: tenant-a
spec:
  interval: 10m
  chartRef: { kind: OCIRepository, name: pools }
  postRenderers:
    - kustomize:
        patches:
          - target:
              group: talos-hash
              kind: Required
            patch: |
              # Written by "talos-hash flux". Do not edit: run it again.
              "apiVersion": "v1"
              "kind": "Any"
              "\u0024patch": "delete"
              "metadata": {"name": "any"}
          - target:
              group: batch
              kind: Job
              namespace: tenant-a
              name: demo-batch-config
            patch: |
              - {"op": "move", "from": "/apiVersion", "path": "/metadata/annotations/talos-hash~1api-version"}
              - {"op": "add", "path": "/STALE Job demo-batch-config, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/spec", "path": "/STALE Job demo-batch-config, run talos-hash flux/spec"}
              - {"op": "copy", "from": "/STALE Job demo-batch-config, run talos-hash flux/spec/template/spec/containers/0/command/2", "path": "/apiVersion"}
              - {"op": "remove", "path": "/STALE Job demo-batch-config, run talos-hash flux"}
          - target:
              kind: Job
              namespace: tenant-a
              name: demo-batch-config
              annotationSelector: talos-hash/api-version
              group: "(API_IP=\\x24\\(kubectl -n \"\\x24NAMESPACE\" get service \"\\x24\\{CLUSTER\\}-api\" -o jsonpath='\\{\\.spec\\.clusterIP\\}'\\)\\n\\ntemplate\\(\\) \\{\\ncat <<YAML\\napiVersion: bootstrap\\.cluster\\.x-k8s\\.io)"
              version: "v1alpha3\\nkind: TalosConfigTemplate\\nmetadata:\\n  name: \\x24\\{CLUSTER\\}-\\x24\\{POOL\\}\\n  namespace: \\x24\\{NAMESPACE\\}\\nspec:\\n  template:\\n    spec:\\n      generateType: none\\n      data: \\|\\n        version: v1alpha1\\n        machine:\\n          type: worker\\n          token: \\x24\\{MACHINE_TOKEN\\}\\n          ca:\\n            crt: \\x24\\{MACHINE_CA\\}\\n          install:\\n            disk: \"/dev/vda\"\\n            image: \"ghcr\\.io/siderolabs/installer:v1\\.11\\.5\"\\n          kubelet:\\n            image: \"ghcr\\.io/siderolabs/kubelet:v1\\.34\\.1\"\\n          nodeAnnotations: \\{\"example\\.com/price\":\"\\\\\\x24\\x240\\.40 an hour\"\\}\\n          network:\\n            extraHostEntries:\\n              - ip: \\x24\\{API_IP\\}\\n                aliases:\\n                  - \\x24\\{CLUSTER\\}-api\\.\\x24\\{NAMESPACE\\}\\.svc\\n        cluster:\\n          clusterName: \\x24\\{CLUSTER\\}\\n          controlPlane:\\n            endpoint: https://\\x24\\{CLUSTER\\}-api\\.\\x24\\{NAMESPACE\\}\\.svc:6443\\n          token: \\x24\\{CLUSTER_TOKEN\\}\\n          ca:\\n            crt: \\x24\\{CLUSTER_CA\\}\\nYAML\\n\\}\\n\\nif ! RESULT=\\x24\\(template \\| kubectl apply --server-side --force-conflicts -f - 2>&1\\); then\\n  echo \"\\x24RESULT\" >&2\\n  # A new token or address keeps the name, so the template has to be replaced\\. No other failure may delete it\\.\\n  case \"\\x24RESULT\" in\\n    \\*\"is immutable\"\\*\\) ;;\\n    \\*\\) exit 1 ;;\\n  esac\\n  kubectl -n \"\\x24NAMESPACE\" delete talosconfigtemplate \"\\x24\\{CLUSTER\\}-\\x24\\{POOL\\}\" --wait=false\\n  template \\| kubectl apply --server-side --force-conflicts -f -\\nfi\\n*"
            patch: |
              - {"op": "replace", "path": "/spec/template/spec/containers/0/command/2", "value": "matched by talos-hash"}
          - target:
              kind: Job
              namespace: tenant-a
              name: demo-batch-config
              annotationSelector: talos-hash/api-version
            patch: |
              - {"op": "move", "from": "/metadata/annotations/talos-hash~1api-version", "path": "/apiVersion"}
          - target:
              group: batch
              kind: Job
              namespace: tenant-a
              name: demo-batch-config
            patch: |
              - {"op": "add", "path": "/STALE Job demo-batch-config, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/spec", "path": "/STALE Job demo-batch-config, run talos-hash flux/spec"}
              - {"op": "test", "path": "/STALE Job demo-batch-config, run talos-hash flux/spec/template", "value": {"spec": {"restartPolicy": "OnFailure", "serviceAccountName": "demo-worker-config", "containers": [{"name": "apply", "image": "docker.io/alpine/k8s:1.34.1", "env": [{"name": "CLUSTER", "value": "demo"}, {"name": "POOL", "value": "batch"}, {"name": "NAMESPACE", "value": "tenant-a"}, {"name": "MACHINE_TOKEN", "valueFrom": {"secretKeyRef": {"name": "demo-join", "key": "machine-token"}}}, {"name": "MACHINE_CA", "valueFrom": {"secretKeyRef": {"name": "demo-join", "key": "machine-ca"}}}, {"name": "CLUSTER_TOKEN", "valueFrom": {"secretKeyRef": {"name": "demo-join", "key": "cluster-token"}}}, {"name": "CLUSTER_CA", "valueFrom": {"secretKeyRef": {"name": "demo-join", "key": "cluster-ca"}}}], "command": ["sh", "-ec", "matched by talos-hash"]}]}}}
              - {"op": "remove", "path": "/STALE Job demo-batch-config, run talos-hash flux"}
              - {"op": "add", "path": "/metadata/annotations/talos-hash~1covered", "value": "true"}
              - {"op": "replace", "path": "/spec/template/spec/containers/0/command/2", "value": "API_IP=\u0024(kubectl -n \"\u0024NAMESPACE\" get service \"\u0024{CLUSTER}-api\" -o jsonpath='{.spec.clusterIP}')\n\ntemplate() {\ncat <<YAML\napiVersion: bootstrap.cluster.x-k8s.io/v1alpha3\nkind: TalosConfigTemplate\nmetadata:\n  name: demo-batch-f8e10a\n  namespace: \u0024{NAMESPACE}\n  annotations:\n    talos-hash/source-name: demo-batch\n    talos-hash/digest: \"v1:f8e10afe13449142461220f05975b9606df6d9c76f0db3bc25c1749550aa75a7\"\n  labels:\n    talos-hash/managed: \"true\"\nspec:\n  template:\n    spec:\n      generateType: none\n      data: |\n        version: v1alpha1\n        machine:\n          type: worker\n          token: \u0024{MACHINE_TOKEN}\n          ca:\n            crt: \u0024{MACHINE_CA}\n          install:\n            disk: \"/dev/vda\"\n            image: \"ghcr.io/siderolabs/installer:v1.11.5\"\n          kubelet:\n            image: \"ghcr.io/siderolabs/kubelet:v1.34.1\"\n          nodeAnnotations: {\"example.com/price\":\"\\\u0024\u00240.40 an hour\"}\n          network:\n            extraHostEntries:\n              - ip: \u0024{API_IP}\n                aliases:\n                  - \u0024{CLUSTER}-api.\u0024{NAMESPACE}.svc\n        cluster:\n          clusterName: \u0024{CLUSTER}\n          controlPlane:\n            endpoint: https://\u0024{CLUSTER}-api.\u0024{NAMESPACE}.svc:6443\n          token: \u0024{CLUSTER_TOKEN}\n          ca:\n            crt: \u0024{CLUSTER_CA}\nYAML\n}\n\nif ! RESULT=\u0024(template | kubectl apply --server-side --force-conflicts -f - 2>&1); then\n  echo \"\u0024RESULT\" >&2\n  # A new token or address keeps the name, so the template has to be replaced. No other failure may delete it.\n  case \"\u0024RESULT\" in\n    *\"is immutable\"*) ;;\n    *) exit 1 ;;\n  esac\n  kubectl -n \"\u0024NAMESPACE\" delete talosconfigtemplate \"demo-batch-f8e10a\" --wait=false\n  template | kubectl apply --server-side --force-conflicts -f -\nfi\n"}
              - {"op": "replace", "path": "/metadata/name", "value": "demo-batch-config-27db7d"}
          - target:
              group: batch
              kind: Job
              namespace: tenant-a
              name: demo-general-config
            patch: |
              - {"op": "move", "from": "/apiVersion", "path": "/metadata/annotations/talos-hash~1api-version"}
              - {"op": "add", "path": "/STALE Job demo-general-config, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/spec", "path": "/STALE Job demo-general-config, run talos-hash flux/spec"}
              - {"op": "copy", "from": "/STALE Job demo-general-config, run talos-hash flux/spec/template/spec/containers/0/command/2", "path": "/apiVersion"}
              - {"op": "remove", "path": "/STALE Job demo-general-config, run talos-hash flux"}
          - target:
              kind: Job
              namespace: tenant-a
              name: demo-general-config
              annotationSelector: talos-hash/api-version
              group: "(API_IP=\\x24\\(kubectl -n \"\\x24NAMESPACE\" get service \"\\x24\\{CLUSTER\\}-api\" -o jsonpath='\\{\\.spec\\.clusterIP\\}'\\)\\n\\ntemplate\\(\\) \\{\\ncat <<YAML\\napiVersion: bootstrap\\.cluster\\.x-k8s\\.io)"
              version: "v1alpha3\\nkind: TalosConfigTemplate\\nmetadata:\\n  name: \\x24\\{CLUSTER\\}-\\x24\\{POOL\\}\\n  namespace: \\x24\\{NAMESPACE\\}\\nspec:\\n  template:\\n    spec:\\n      generateType: none\\n      data: \\|\\n        version: v1alpha1\\n        machine:\\n          type: worker\\n          token: \\x24\\{MACHINE_TOKEN\\}\\n          ca:\\n            crt: \\x24\\{MACHINE_CA\\}\\n          install:\\n            disk: \"/dev/vda\"\\n            image: \"ghcr\\.io/siderolabs/installer:v1\\.11\\.5\"\\n          kubelet:\\n            image: \"ghcr\\.io/siderolabs/kubelet:v1\\.34\\.1\"\\n          network:\\n            extraHostEntries:\\n              - ip: \\x24\\{API_IP\\}\\n                aliases:\\n                  - \\x24\\{CLUSTER\\}-api\\.\\x24\\{NAMESPACE\\}\\.svc\\n        cluster:\\n          clusterName: \\x24\\{CLUSTER\\}\\n          controlPlane:\\n            endpoint: https://\\x24\\{CLUSTER\\}-api\\.\\x24\\{NAMESPACE\\}\\.svc:6443\\n          token: \\x24\\{CLUSTER_TOKEN\\}\\n          ca:\\n            crt: \\x24\\{CLUSTER_CA\\}\\nYAML\\n\\}\\n\\nif ! RESULT=\\x24\\(template \\| kubectl apply --server-side --force-conflicts -f - 2>&1\\); then\\n  echo \"\\x24RESULT\" >&2\\n  # A new token or address keeps the name, so the template has to be replaced\\. No other failure may delete it\\.\\n  case \"\\x24RESULT\" in\\n    \\*\"is immutable\"\\*\\) ;;\\n    \\*\\) exit 1 ;;\\n  esac\\n  kubectl -n \"\\x24NAMESPACE\" delete talosconfigtemplate \"\\x24\\{CLUSTER\\}-\\x24\\{POOL\\}\" --wait=false\\n  template \\| kubectl apply --server-side --force-conflicts -f -\\nfi\\n*"
            patch: |
              - {"op": "replace", "path": "/spec/template/spec/containers/0/command/2", "value": "matched by talos-hash"}
          - target:
              kind: Job
              namespace: tenant-a
              name: demo-general-config
              annotationSelector: talos-hash/api-version
            patch: |
              - {"op": "move", "from": "/metadata/annotations/talos-hash~1api-version", "path": "/apiVersion"}
          - target:
              group: batch
              kind: Job
              namespace: tenant-a
              name: demo-general-config
            patch: |
              - {"op": "add", "path": "/STALE Job demo-general-config, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/spec", "path": "/STALE Job demo-general-config, run talos-hash flux/spec"}
              - {"op": "test", "path": "/STALE Job demo-general-config, run talos-hash flux/spec/template", "value": {"spec": {"restartPolicy": "OnFailure", "serviceAccountName": "demo-worker-config", "containers": [{"name": "apply", "image": "docker.io/alpine/k8s:1.34.1", "env": [{"name": "CLUSTER", "value": "demo"}, {"name": "POOL", "value": "general"}, {"name": "NAMESPACE", "value": "tenant-a"}, {"name": "MACHINE_TOKEN", "valueFrom": {"secretKeyRef": {"name": "demo-join", "key": "machine-token"}}}, {"name": "MACHINE_CA", "valueFrom": {"secretKeyRef": {"name": "demo-join", "key": "machine-ca"}}}, {"name": "CLUSTER_TOKEN", "valueFrom": {"secretKeyRef": {"name": "demo-join", "key": "cluster-token"}}}, {"name": "CLUSTER_CA", "valueFrom": {"secretKeyRef": {"name": "demo-join", "key": "cluster-ca"}}}], "command": ["sh", "-ec", "matched by talos-hash"]}]}}}
              - {"op": "remove", "path": "/STALE Job demo-general-config, run talos-hash flux"}
              - {"op": "add", "path": "/metadata/annotations/talos-hash~1covered", "value": "true"}
              - {"op": "replace", "path": "/spec/template/spec/containers/0/command/2", "value": "API_IP=\u0024(kubectl -n \"\u0024NAMESPACE\" get service \"\u0024{CLUSTER}-api\" -o jsonpath='{.spec.clusterIP}')\n\ntemplate() {\ncat <<YAML\napiVersion: bootstrap.cluster.x-k8s.io/v1alpha3\nkind: TalosConfigTemplate\nmetadata:\n  name: demo-general-0883ef\n  namespace: \u0024{NAMESPACE}\n  annotations:\n    talos-hash/source-name: demo-general\n    talos-hash/digest: \"v1:0883efc26caed5aecd23a1bea87e4bd27ed3984098d09e7c8b920f1e9b3d25cf\"\n  labels:\n    talos-hash/managed: \"true\"\nspec:\n  template:\n    spec:\n      generateType: none\n      data: |\n        version: v1alpha1\n        machine:\n          type: worker\n          token: \u0024{MACHINE_TOKEN}\n          ca:\n            crt: \u0024{MACHINE_CA}\n          install:\n            disk: \"/dev/vda\"\n            image: \"ghcr.io/siderolabs/installer:v1.11.5\"\n          kubelet:\n            image: \"ghcr.io/siderolabs/kubelet:v1.34.1\"\n          network:\n            extraHostEntries:\n              - ip: \u0024{API_IP}\n                aliases:\n                  - \u0024{CLUSTER}-api.\u0024{NAMESPACE}.svc\n        cluster:\n          clusterName: \u0024{CLUSTER}\n          controlPlane:\n            endpoint: https://\u0024{CLUSTER}-api.\u0024{NAMESPACE}.svc:6443\n          token: \u0024{CLUSTER_TOKEN}\n          ca:\n            crt: \u0024{CLUSTER_CA}\nYAML\n}\n\nif ! RESULT=\u0024(template | kubectl apply --server-side --force-conflicts -f - 2>&1); then\n  echo \"\u0024RESULT\" >&2\n  # A new token or address keeps the name, so the template has to be replaced. No other failure may delete it.\n  case \"\u0024RESULT\" in\n    *\"is immutable\"*) ;;\n    *) exit 1 ;;\n  esac\n  kubectl -n \"\u0024NAMESPACE\" delete talosconfigtemplate \"demo-general-0883ef\" --wait=false\n  template | kubectl apply --server-side --force-conflicts -f -\nfi\n"}
              - {"op": "replace", "path": "/metadata/name", "value": "demo-general-config-6f10ce"}
          - target:
              group: "cluster\\.x-k8s\\.io"
              kind: MachineDeployment
              namespace: tenant-a
              name: demo-batch
            patch: |
              - {"op": "add", "path": "/STALE MachineDeployment demo-batch, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/spec", "path": "/STALE MachineDeployment demo-batch, run talos-hash flux/spec"}
              - {"op": "test", "path": "/STALE MachineDeployment demo-batch, run talos-hash flux/spec/template/spec/bootstrap/configRef/kind", "value": "TalosConfigTemplate"}
              - {"op": "test", "path": "/STALE MachineDeployment demo-batch, run talos-hash flux/spec/template/spec/bootstrap/configRef/name", "value": "demo-batch"}
              - {"op": "test", "path": "/STALE MachineDeployment demo-batch, run talos-hash flux/spec/template/spec/bootstrap/configRef/namespace", "value": null}
              - {"op": "remove", "path": "/STALE MachineDeployment demo-batch, run talos-hash flux"}
              - {"op": "add", "path": "/metadata/annotations/talos-hash~1covered", "value": "true"}
              - {"op": "replace", "path": "/spec/template/spec/bootstrap/configRef/name", "value": "demo-batch-f8e10a"}
          - target:
              group: "cluster\\.x-k8s\\.io"
              kind: MachineDeployment
              namespace: tenant-a
              name: demo-general
            patch: |
              - {"op": "add", "path": "/STALE MachineDeployment demo-general, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/spec", "path": "/STALE MachineDeployment demo-general, run talos-hash flux/spec"}
              - {"op": "test", "path": "/STALE MachineDeployment demo-general, run talos-hash flux/spec/template/spec/bootstrap/configRef/kind", "value": "TalosConfigTemplate"}
              - {"op": "test", "path": "/STALE MachineDeployment demo-general, run talos-hash flux/spec/template/spec/bootstrap/configRef/name", "value": "demo-general"}
              - {"op": "test", "path": "/STALE MachineDeployment demo-general, run talos-hash flux/spec/template/spec/bootstrap/configRef/namespace", "value": null}
              - {"op": "remove", "path": "/STALE MachineDeployment demo-general, run talos-hash flux"}
              - {"op": "add", "path": "/metadata/annotations/talos-hash~1covered", "value": "true"}
              - {"op": "replace", "path": "/spec/template/spec/bootstrap/configRef/name", "value": "demo-general-0883ef"}
          - target:
              group: "rbac\\.authorization\\.k8s\\.io"
              kind: Role
              namespace: tenant-a
              name: demo-worker-config
            patch: |
              - {"op": "replace", "path": "/metadata/name", "value": "STALE Role demo-worker-config is gone - run talos-hash flux"}
          - patch: |
              "apiVersion": "rbac.authorization.k8s.io/v1"
              "kind": "Role"
              "metadata": {"name": "STALE Role demo-worker-config is gone - run talos-hash flux", "namespace": "tenant-a"}
          - target:
              group: "rbac\\.authorization\\.k8s\\.io"
              kind: Role
              namespace: tenant-a
              name: demo-worker-config
            patch: |
              - {"op": "replace", "path": "/metadata/name", "value": "demo-worker-config"}
          - target:
              group: "rbac\\.authorization\\.k8s\\.io"
              kind: Role
              namespace: tenant-a
              name: demo-worker-config
            patch: |
              - {"op": "add", "path": "/STALE Role demo-worker-config, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/rules", "path": "/STALE Role demo-worker-config, run talos-hash flux/rules"}
              - {"op": "test", "path": "/STALE Role demo-worker-config, run talos-hash flux/rules/1", "value": {"apiGroups": ["bootstrap.cluster.x-k8s.io"], "resources": ["talosconfigtemplates"], "verbs": ["create", "patch", "delete"], "resourceNames": ["demo-batch", "demo-general"]}}
              - {"op": "remove", "path": "/STALE Role demo-worker-config, run talos-hash flux"}
              - {"op": "replace", "path": "/rules/1/resourceNames/1", "value": "demo-general-0883ef"}
              - {"op": "replace", "path": "/rules/1/resourceNames/0", "value": "demo-batch-f8e10a"}
          - target:
              group: ".+\\.cluster\\.x-k8s\\.io"
              kind: TalosConfigTemplate
              annotationSelector: "!talos-hash/covered"
            patch: |
              - {"op": "test", "path": "/STALE, a new or renamed TalosConfigTemplate has no patch, run talos-hash flux", "value": true}
          - target:
              group: "cluster\\.x-k8s\\.io"
              kind: "MachineDeployment|MachineSet|MachinePool|ClusterClass"
              annotationSelector: "!talos-hash/covered"
            patch: |
              - {"op": "test", "path": "/STALE, a new or renamed MachineDeployment or MachineSet or MachinePool or ClusterClass has no patch, run talos-hash flux", "value": true}
          - target:
              group: batch
              kind: "Job|CronJob"
              annotationSelector: "!talos-hash/covered"
            patch: |
              - {"op": "test", "path": "/STALE, a new or renamed Job or CronJob has no patch, run talos-hash flux", "value": true}
          - target:
              group: talos-hash
              kind: ".*"
              annotationSelector: "!talos-hash/covered"
            patch: |
              - {"op": "test", "path": "/STALE, a new or renamed * has no patch, run talos-hash flux", "value": true}
          - target:
              annotationSelector: talos-hash/covered
            patch: |
              - {"op": "remove", "path": "/metadata/annotations/talos-hash~1covered"}
