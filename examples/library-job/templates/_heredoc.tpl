{{- /* The heredoc's lines from `spec:` on. */ -}}
{{- define "library-job.heredoc" -}}
spec:
  template:
    spec:
      generateType: none
      talosVersion: v1.11
      data: |
        version: v1alpha1
        machine:
          type: worker
          token: ${JOIN_TOKEN}
          ca:
            crt: {{ include "library-job.literal" .Values.machineCa }}
          install:
            disk: {{ include "library-job.literal" .Values.installDisk }}
          env:
            NOTE: {{ include "library-job.literal" .Values.note }}
          network:
            searchDomains:
              - svc.${SEARCH_DOMAIN}
            extraHostEntries:
              - ip: ${API_IP}
                aliases:
                  - ${CLUSTER}.${NAMESPACE}.svc
        cluster:
          clusterName: ${CLUSTER}
          controlPlane:
            endpoint: https://${CLUSTER}.${NAMESPACE}.svc:6443
{{- end }}

{{- /* A value as one line of YAML that the kubelet and the shell leave as it is. */ -}}
{{- define "library-job.literal" -}}
{{- $yaml := toYaml . }}
{{- ternary (toJson .) $yaml (contains "\n" $yaml) | replace "\\" "\\\\" | replace "`" "\\`" | replace "$" "\\$$" }}
{{- end }}
