# Prunes one namespace every night. Set the image, then: kubectl apply --namespace NAME --filename prune-cronjob.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: talos-hash-prune
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: talos-hash-prune
rules:
  # Any Cluster API object may name a template. Add every other group that ends in cluster.x-k8s.io in
  # `kubectl api-resources --namespaced`: prune deletes nothing while it cannot list one of them.
  - apiGroups:
      - cluster.x-k8s.io
      - addons.cluster.x-k8s.io
      - bootstrap.cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
      - ipam.cluster.x-k8s.io
    resources: ['*']
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list]
  # Scripts, and Helm's release records. RBAC cannot narrow a list by label, so this reads every Secret of the namespace.
  - apiGroups: ['']
    resources: [configmaps, secrets]
    verbs: [list]
  # Add each other kind that you have talos-hash rename. create restores one that came back into use as it went.
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [talosconfigtemplates]
    verbs: [delete, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: talos-hash-prune
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: talos-hash-prune
subjects:
  - kind: ServiceAccount
    name: talos-hash-prune
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: talos-hash-prune
spec:
  schedule: '17 3 * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 1800
      template:
        spec:
          serviceAccountName: talos-hash-prune
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: prune
              # Build your own, with Node.js, kubectl and talos-hash on its PATH. It needs no helm.
              image: YOUR_IMAGE
              command: [talos-hash]
              args: [prune, --namespace=$(NAMESPACE), --min-age=24h, --keep-last=2, --yes]
              env:
                - name: NAMESPACE
                  valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
                - name: KUBECACHEDIR
                  value: /cache
              volumeMounts:
                - { name: cache, mountPath: /cache }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
          volumes:
            - { name: cache, emptyDir: {} }
