{{- /* Ordinary documents, with fixed names. The chart's MetalMachineTemplates are left out. */ -}}
{{- define "library-pools.documents" }}
{{- range $pool, $values := .Values.pools }}
{{- $name := printf "%s-%s" $.Release.Name $pool }}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata:
  name: {{ $name }}
spec:
  template:
    spec:
      generateType: worker
      talosVersion: {{ $.Values.talosVersion | quote }}
      strategicPatches:
        - |
          machine:
            install:
              disk: {{ $values.installDisk | quote }}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: {{ $name }}
spec:
  clusterName: {{ $.Release.Name }}
  replicas: {{ $values.replicas }}
  selector: {}
  template:
    spec:
      clusterName: {{ $.Release.Name }}
      version: {{ $.Values.kubernetesVersion | quote }}
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
          kind: TalosConfigTemplate
          name: {{ $name }}
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
        kind: MetalMachineTemplate
        name: {{ $name }}
{{- end }}
{{- end }}
