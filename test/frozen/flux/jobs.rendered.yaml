---
# Source: job-pools/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: demo-worker-config
  namespace: tenant-a
---
# Source: job-pools/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: demo-worker-config
  namespace: tenant-a
rules:
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
    resourceNames: [demo-api]
  # Only a server-side apply lets create be limited by name.
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [talosconfigtemplates]
    verbs: [create, patch, delete]
    resourceNames:
      - demo-batch
      - demo-general
---
# Source: job-pools/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: demo-worker-config
  namespace: tenant-a
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: demo-worker-config
subjects:
  - kind: ServiceAccount
    name: demo-worker-config
    namespace: tenant-a

---
# Source: job-pools/templates/jobs.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: demo-batch-config
  namespace: tenant-a
spec:
  # Once the Job is gone, any upgrade runs it again, and so picks up a new token or address.
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: OnFailure
      serviceAccountName: demo-worker-config
      containers:
        - name: apply
          image: "docker.io/alpine/k8s:1.34.1"
          env:
            - name: CLUSTER
              value: "demo"
            - name: POOL
              value: "batch"
            - name: NAMESPACE
              value: "tenant-a"
            - name: MACHINE_TOKEN
              valueFrom:
                secretKeyRef:
                  name: demo-join
                  key: machine-token
            - name: MACHINE_CA
              valueFrom:
                secretKeyRef:
                  name: demo-join
                  key: machine-ca
            - name: CLUSTER_TOKEN
              valueFrom:
                secretKeyRef:
                  name: demo-join
                  key: cluster-token
            - name: CLUSTER_CA
              valueFrom:
                secretKeyRef:
                  name: demo-join
                  key: cluster-ca
          command:
            - sh
            - -ec
            - |
              API_IP=$(kubectl -n "$NAMESPACE" get service "${CLUSTER}-api" -o jsonpath='{.spec.clusterIP}')

              template() {
              cat <<YAML
              apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
              kind: TalosConfigTemplate
              metadata:
                name: ${CLUSTER}-${POOL}
                namespace: ${NAMESPACE}
              spec:
                template:
                  spec:
                    generateType: none
                    data: |
                      version: v1alpha1
                      machine:
                        type: worker
                        token: ${MACHINE_TOKEN}
                        ca:
                          crt: ${MACHINE_CA}
                        install:
                          disk: "/dev/vda"
                          image: "ghcr.io/siderolabs/installer:v1.11.5"
                        kubelet:
                          image: "ghcr.io/siderolabs/kubelet:v1.34.1"
                        nodeAnnotations: {"example.com/price":"\$$0.40 an hour"}
                        network:
                          extraHostEntries:
                            - ip: ${API_IP}
                              aliases:
                                - ${CLUSTER}-api.${NAMESPACE}.svc
                      cluster:
                        clusterName: ${CLUSTER}
                        controlPlane:
                          endpoint: https://${CLUSTER}-api.${NAMESPACE}.svc:6443
                        token: ${CLUSTER_TOKEN}
                        ca:
                          crt: ${CLUSTER_CA}
              YAML
              }

              if ! RESULT=$(template | kubectl apply --server-side --force-conflicts -f - 2>&1); then
                echo "$RESULT" >&2
                # A new token or address keeps the name, so the template has to be replaced. No other failure may delete it.
                case "$RESULT" in
                  *"is immutable"*) ;;
                  *) exit 1 ;;
                esac
                kubectl -n "$NAMESPACE" delete talosconfigtemplate "${CLUSTER}-${POOL}" --wait=false
                template | kubectl apply --server-side --force-conflicts -f -
              fi
---
# Source: job-pools/templates/jobs.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: demo-general-config
  namespace: tenant-a
spec:
  # Once the Job is gone, any upgrade runs it again, and so picks up a new token or address.
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: OnFailure
      serviceAccountName: demo-worker-config
      containers:
        - name: apply
          image: "docker.io/alpine/k8s:1.34.1"
          env:
            - name: CLUSTER
              value: "demo"
            - name: POOL
              value: "general"
            - name: NAMESPACE
              value: "tenant-a"
            - name: MACHINE_TOKEN
              valueFrom:
                secretKeyRef:
                  name: demo-join
                  key: machine-token
            - name: MACHINE_CA
              valueFrom:
                secretKeyRef:
                  name: demo-join
                  key: machine-ca
            - name: CLUSTER_TOKEN
              valueFrom:
                secretKeyRef:
                  name: demo-join
                  key: cluster-token
            - name: CLUSTER_CA
              valueFrom:
                secretKeyRef:
                  name: demo-join
                  key: cluster-ca
          command:
            - sh
            - -ec
            - |
              API_IP=$(kubectl -n "$NAMESPACE" get service "${CLUSTER}-api" -o jsonpath='{.spec.clusterIP}')

              template() {
              cat <<YAML
              apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
              kind: TalosConfigTemplate
              metadata:
                name: ${CLUSTER}-${POOL}
                namespace: ${NAMESPACE}
              spec:
                template:
                  spec:
                    generateType: none
                    data: |
                      version: v1alpha1
                      machine:
                        type: worker
                        token: ${MACHINE_TOKEN}
                        ca:
                          crt: ${MACHINE_CA}
                        install:
                          disk: "/dev/vda"
                          image: "ghcr.io/siderolabs/installer:v1.11.5"
                        kubelet:
                          image: "ghcr.io/siderolabs/kubelet:v1.34.1"
                        network:
                          extraHostEntries:
                            - ip: ${API_IP}
                              aliases:
                                - ${CLUSTER}-api.${NAMESPACE}.svc
                      cluster:
                        clusterName: ${CLUSTER}
                        controlPlane:
                          endpoint: https://${CLUSTER}-api.${NAMESPACE}.svc:6443
                        token: ${CLUSTER_TOKEN}
                        ca:
                          crt: ${CLUSTER_CA}
              YAML
              }

              if ! RESULT=$(template | kubectl apply --server-side --force-conflicts -f - 2>&1); then
                echo "$RESULT" >&2
                # A new token or address keeps the name, so the template has to be replaced. No other failure may delete it.
                case "$RESULT" in
                  *"is immutable"*) ;;
                  *) exit 1 ;;
                esac
                kubectl -n "$NAMESPACE" delete talosconfigtemplate "${CLUSTER}-${POOL}" --wait=false
                template | kubectl apply --server-side --force-conflicts -f -
              fi

---
# Source: job-pools/templates/pools.yaml
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata:
  name: demo-batch
  namespace: tenant-a
spec:
  template:
    spec:
      virtualMachineBootstrapCheck:
        checkStrategy: none
      virtualMachineTemplate:
        spec:
          runStrategy: Always
          instancetype:
            name: "cx1.2xlarge"
          # Disks and networks depend on the site, and are left out.
          template:
            spec:
              domain:
                devices: {}
---
# Source: job-pools/templates/pools.yaml
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata:
  name: demo-general
  namespace: tenant-a
spec:
  template:
    spec:
      virtualMachineBootstrapCheck:
        checkStrategy: none
      virtualMachineTemplate:
        spec:
          runStrategy: Always
          instancetype:
            name: "u1.large"
          # Disks and networks depend on the site, and are left out.
          template:
            spec:
              domain:
                devices: {}
---
# Source: job-pools/templates/pools.yaml
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: demo-batch
  namespace: tenant-a
spec:
  clusterName: demo
  replicas: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/deployment-name: demo-batch
  template:
    metadata:
      labels:
        cluster.x-k8s.io/deployment-name: demo-batch
    spec:
      clusterName: demo
      version: "v1.34.1"
      bootstrap:
        # The pool's Job creates this template.
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
          kind: TalosConfigTemplate
          name: demo-batch
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: KubevirtMachineTemplate
        name: demo-batch
---
# Source: job-pools/templates/pools.yaml
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: demo-general
  namespace: tenant-a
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
        # The pool's Job creates this template.
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
          kind: TalosConfigTemplate
          name: demo-general
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: KubevirtMachineTemplate
        name: demo-general

---
# Source: job-pools/templates/required.yaml
# talos-hash drops this document. Without talos-hash, the cluster refuses the release.
apiVersion: talos-hash/v1
kind: Required
metadata:
  name: demo
