apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: demo
  namespace: tenant-a
spec:
  interval: 10m
  chartRef: { kind: OCIRepository, name: pools }
  postRenderStrategy: separate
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
              group: "cluster\\.x-k8s\\.io"
              kind: MachineDeployment
              name: w
            patch: |
              - {"op": "add", "path": "/STALE MachineDeployment w, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/spec", "path": "/STALE MachineDeployment w, run talos-hash flux/spec"}
              - {"op": "test", "path": "/STALE MachineDeployment w, run talos-hash flux/spec/template/spec/bootstrap/configRef/kind", "value": "TalosConfigTemplate"}
              - {"op": "test", "path": "/STALE MachineDeployment w, run talos-hash flux/spec/template/spec/bootstrap/configRef/name", "value": "w"}
              - {"op": "test", "path": "/STALE MachineDeployment w, run talos-hash flux/spec/template/spec/bootstrap/configRef/namespace", "value": null}
              - {"op": "remove", "path": "/STALE MachineDeployment w, run talos-hash flux"}
              - {"op": "add", "path": "/metadata/annotations/talos-hash~1covered", "value": "true"}
              - {"op": "replace", "path": "/spec/template/spec/bootstrap/configRef/name", "value": "w-9b4ff1"}
          - target:
              group: talos-hash
              kind: TalosConfigPatch
              name: debug
            patch: |
              - {"op": "add", "path": "/STALE TalosConfigPatch debug, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/spec", "path": "/STALE TalosConfigPatch debug, run talos-hash flux/spec"}
              - {"op": "test", "path": "/STALE TalosConfigPatch debug, run talos-hash flux/spec", "value": {"strategicPatches": ["debug: true"]}}
              - {"op": "remove", "path": "/STALE TalosConfigPatch debug, run talos-hash flux"}
          - target:
              group: talos-hash
              kind: TalosConfigPatch
              name: debug
            patch: |
              "apiVersion": "v1"
              "kind": "Any"
              "\u0024patch": "delete"
              "metadata": {"name": "any"}
          - target:
              group: "bootstrap\\.cluster\\.x-k8s\\.io"
              kind: TalosConfigTemplate
              name: w
            patch: |
              - {"op": "add", "path": "/STALE TalosConfigTemplate w, run talos-hash flux", "value": {}}
              - {"op": "copy", "from": "/metadata", "path": "/STALE TalosConfigTemplate w, run talos-hash flux/metadata"}
              - {"op": "copy", "from": "/spec", "path": "/STALE TalosConfigTemplate w, run talos-hash flux/spec"}
              - {"op": "test", "path": "/STALE TalosConfigTemplate w, run talos-hash flux/metadata/annotations/talos-hash~1skip", "value": null}
              - {"op": "test", "path": "/STALE TalosConfigTemplate w, run talos-hash flux/spec", "value": {"template": {"spec": {"generateType": "worker", "talosVersion": "v1.11", "configPatches": [{"op": "add", "path": "/machine/nodeLabels", "value": {"since": "2024-01-01T00:00:00Z"}}, {"op": "add", "path": "/machine/nodeAnnotations", "value": {"note": "ends the document"}}]}}}}
              - {"op": "remove", "path": "/STALE TalosConfigTemplate w, run talos-hash flux"}
          - target:
              group: "bootstrap\\.cluster\\.x-k8s\\.io"
              kind: TalosConfigTemplate
              name: w
            patch: |
              "apiVersion": "v1"
              "kind": "Any"
              "metadata": {"name": "any", "labels": {"talos-hash/managed": "true"}}
          - target:
              group: "bootstrap\\.cluster\\.x-k8s\\.io"
              kind: TalosConfigTemplate
              name: w
            patch: |
              - {"op": "add", "path": "/metadata/annotations/talos-hash~1covered", "value": "true"}
              - {"op": "add", "path": "/metadata/annotations/talos-hash~1source-name", "value": "w"}
              - {"op": "add", "path": "/metadata/annotations/talos-hash~1digest", "value": "v1:9b4ff13f7c287b8bf2cf3e9e172d6116ce420256f56ddfe2e8e751bb276aedea"}
              - {"op": "add", "path": "/metadata/annotations/helm.sh~1resource-policy", "value": "keep"}
              - {"op": "replace", "path": "/spec/template/spec/configPatches/0/value/since", "value": "2024-01-01"}
              - {"op": "add", "path": "/spec/template/spec/strategicPatches", "value": ["debug: true\n"]}
              - {"op": "replace", "path": "/metadata/name", "value": "w-9b4ff1"}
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
              group: talos-hash
              kind: ".*"
              annotationSelector: "!talos-hash/covered"
            patch: |
              - {"op": "test", "path": "/STALE, a new or renamed * has no patch, run talos-hash flux", "value": true}
          - target:
              annotationSelector: talos-hash/covered
            patch: |
              - {"op": "remove", "path": "/metadata/annotations/talos-hash~1covered"}
