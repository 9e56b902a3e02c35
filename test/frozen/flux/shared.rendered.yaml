---
# Source: sample/templates/all.yaml
apiVersion: talos-hash/v1
kind: TalosConfigPatch
metadata:
  name: debug
spec:
  strategicPatches:
    - |
      debug: true
---
# Source: sample/templates/all.yaml
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata:
  name: w
spec:
  template:
    spec:
      generateType: worker
      talosVersion: v1.11
      configPatches:
        - op: add
          path: /machine/nodeLabels
          value: { since: 2024-01-01 }
        - op: add
          path: /machine/nodeAnnotations
          value:
            note: |
              ends the document
---
# Source: sample/templates/all.yaml
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: w
spec:
  template:
    spec:
      bootstrap:
        configRef: { apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3, kind: TalosConfigTemplate, name: w }
