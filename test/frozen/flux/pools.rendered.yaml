---
# Source: pools/templates/role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: demo-pool-viewer
rules:
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [talosconfigtemplates]
    verbs: [get]
    resourceNames:
      - demo-general
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments]
    verbs: [get]
    resourceNames:
      - demo-general

---
# Source: pools/templates/pools.yaml
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: demo-general
spec:
  clusterName: demo
  replicas: 3
  selector:
    matchLabels:
      cluster.x-k8s.io/deployment-name: demo-general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/deployment-name: demo-general
    spec:
      clusterName: demo
      version: "v1.34.1"
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
          kind: TalosConfigTemplate
          name: demo-general
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
        kind: MetalMachineTemplate
        name: demo-general

---
# Source: pools/templates/pools.yaml
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
kind: MetalMachineTemplate
metadata:
  name: demo-general
spec:
  template:
    spec:
      serverClassRef:
        apiVersion: metal.sidero.dev/v1alpha2
        kind: ServerClass
        name: "small"
---
# Source: pools/templates/required.yaml
# talos-hash drops this document. Without talos-hash, the cluster refuses the release.
apiVersion: talos-hash/v1
kind: Required
metadata:
  name: demo

---
# Source: pools/templates/pools.yaml
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata:
  name: demo-general
spec:
  template:
    spec:
      generateType: worker
      talosVersion: "v1.11"
      strategicPatches:
        - |
          machine:
            install:
              disk: "/dev/sda"
