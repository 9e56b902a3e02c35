{{- /* A value if it is a string. */ -}}
{{- define "talos-hash._string" -}}
  {{- if kindIs "string" . }}{{ . }}{{ end -}}
{{- end -}}

{{- /* (list QUEUE ITEM): a queue is a dict whose keys sort as they were added. `append` would copy a long list each time. */ -}}
{{- define "talos-hash._push" -}}
  {{- $_ := set (first .) (printf "%08d" (len (first .))) (last .) -}}
{{- end -}}

{{- /* A queue as a JSON list. */ -}}
{{- define "talos-hash._json" -}}
  [{{ $comma := "" }}{{ range . }}{{ $comma }}{{ toJson . }}{{ $comma = "," }}{{ end }}]
{{- end -}}
