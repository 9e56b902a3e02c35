{{- /* src/render/stamp.ts is the specification. */ -}}

{{- /* (list METADATA SOURCE_NAME DIGEST OPTIONS): writes our marks. */ -}}
{{- define "talos-hash._mark" -}}
  {{- $metadata := first . }}{{ $options := last . -}}
  {{- $annotations := default dict $metadata.annotations -}}
  {{- $_ := set $annotations "talos-hash/source-name" (index . 1) -}}
  {{- $_ := set $annotations "talos-hash/digest" (print "v1:" (index . 2)) -}}
  {{- if $options.keep }}{{ $_ := set $annotations "helm.sh/resource-policy" "keep" }}{{ end -}}
  {{- if $options.argocd -}}
    {{- template "talos-hash._addArgoOption" list $annotations "argocd.argoproj.io/sync-options" "Prune=false" -}}
    {{- template "talos-hash._addArgoOption" list $annotations "argocd.argoproj.io/compare-options" "IgnoreExtraneous" -}}
  {{- end -}}
  {{- $_ := set $metadata "annotations" $annotations -}}
  {{- $_ := set $metadata "labels" (set (default dict $metadata.labels) "talos-hash/managed" "true") -}}
{{- end -}}

{{- /* (list ANNOTATIONS KEY OPTION): the chart's other options stay, but not another value for this one. */ -}}
{{- define "talos-hash._addArgoOption" -}}
  {{- $option := last . }}{{ $others := list -}}
  {{- range get (first .) (index . 1) | include "talos-hash._string" | splitList "," -}}
    {{- if ne (trim . | splitList "=" | first) (splitList "=" $option | first) }}{{ $others = append $others (trim .) }}{{ end -}}
  {{- end -}}
  {{- $_ := set (first .) (index . 1) (append $others $option | compact | join ",") -}}
{{- end -}}
