---
# Source: sample/templates/all.yaml
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata:
  name: workers
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  template:
    spec:
      generateType: worker
      talosVersion: v1.11
      strategicPatches:
        - |
          machine:
            install:
              disk: /dev/sda
---
# Source: sample/templates/all.yaml
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: workers
spec:
  template:
    spec:
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
          kind: TalosConfigTemplate
          name: workers
