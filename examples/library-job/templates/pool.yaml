{{- $pool := printf "%s-%s" .Release.Name .Values.pool }}
{{- $literals := dict "CLUSTER" .Release.Name "NAMESPACE" .Release.Namespace "SEARCH_DOMAIN" .Values.searchDomain }}
{{- $runtime := dict "JOIN_TOKEN" (printf "secret:%s-talos/token" .Release.Name) "API_IP" "API_IP" }}
{{- $template := dict "name" $pool "heredoc" (include "library-job.heredoc" .) "literals" $literals "runtime" $runtime }}
{{- $name := include "talos-hash.name" $template }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $pool }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $pool }}
rules:
  - apiGroups: [""]
    resources: [services]
    resourceNames: [{{ .Release.Name }}]
    verbs: [get]
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [talosconfigtemplates]
    resourceNames: [{{ $name }}]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $pool }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $pool }}}
subjects:
  - {kind: ServiceAccount, name: {{ $pool }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  # A Job cannot change, so whatever changes it has to change its name.
  name: {{ trunc 56 $pool | trimSuffix "-" }}-{{ print $name .Values.jobImage .Chart.Version | sha256sum | trunc 6 }}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      serviceAccountName: {{ $pool }}
      containers:
        - name: apply
          image: {{ .Values.jobImage | quote }}
          env:
            {{- range $variable, $value := $literals }}
            - {name: {{ $variable }}, value: {{ quote $value }}}
            {{- end }}
            - name: JOIN_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ .Release.Name }}-talos, key: token}
          command:
            - sh
            - -ec
            - |
              API_IP=$(kubectl -n "$NAMESPACE" get service "$CLUSTER" -o jsonpath='{.spec.clusterIP}')
              kubectl apply --server-side -f - <<YAML
              apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
              kind: TalosConfigTemplate
              metadata:
                name: {{ $name }}
                namespace: ${NAMESPACE}
                {{- include "talos-hash.marks" $template | nindent 16 }}
              {{- $template.heredoc | nindent 14 }}
              YAML
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: {{ $pool }}
spec:
  clusterName: {{ .Release.Name }}
  selector: {}
  template:
    spec:
      clusterName: {{ .Release.Name }}
      version: {{ .Values.kubernetesVersion | quote }}
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
          kind: TalosConfigTemplate
          name: {{ $name }}
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: KubevirtMachineTemplate
        name: {{ $pool }}
