{{- /* (list RUN OBJECT): checks a document of talos-hash/v1. src/render/shared-patches.ts is the specification. */ -}}
{{- define "talos-hash._readOwn" -}}
  {{- $run := first . }}{{ $patch := last . }}{{ $spec := $patch.value.spec }}{{ $faults := list -}}
  {{- $key := print $patch.name " " (include "talos-hash._string" $patch.metadata.namespace) | include "talos-hash._sortKey" -}}
  {{- if eq $patch.kind "Required" -}}
    {{- $_ := set $run "isRequired" true -}}
  {{- else if ne $patch.kind "TalosConfigPatch" -}}
    {{- $faults = list (list "kind" "is no kind of talos-hash/v1" "make it Required or TalosConfigPatch.") -}}
  {{- else if not (kindIs "map" $spec) -}}
    {{- $faults = list (list "spec" "has no spec" "give it patches.") -}}
  {{- else -}}
    {{- $wanted := dict "order" "a whole number" "selector" "a label selector, with strings for values"
      "kinds" "a list out of TalosConfigTemplate, TalosControlPlane, ServerClass, Server"
      "configPatches" "a list of JSON patch operations" "strategicPatches" `a list of strings, such as "|" blocks` -}}
    {{- range $field, $value := $spec -}}
      {{- if not (hasKey $wanted $field) -}}
        {{- $faults = append $faults (list (print "spec." $field) "has an unknown field" (printf "the fields are %s." (keys $wanted | sortAlpha | join ", "))) -}}
      {{- else if and (not (kindIs "invalid" $value)) (include "talos-hash._isWrongField" (list $patch $field $value)) -}}
        {{- $faults = append $faults (list (print "spec." $field) (print "has a wrong " $field) (printf "make it %s." (get $wanted $field))) -}}
      {{- end -}}
    {{- end -}}
    {{- if or (not $patch.name) (hasKey $run.patches $key) -}}
      {{- $faults = append $faults (list "metadata.name" "has no name of its own" "give it one: names settle the order of equal patches.") -}}
    {{- end -}}
    {{- template "talos-hash._checkReadAlike" . -}}
    {{- $_ := set $patch "kinds" (kindIs "slice" $spec.kinds | ternary $spec.kinds (list "TalosConfigTemplate")) -}}
    {{- if not $faults }}{{ $_ := set $run.patches $key $patch }}{{ end -}}
  {{- end -}}
  {{- range $faults }}{{ template "talos-hash._finding" concat (list $run $patch "invalid-config-patch") . }}{{ end -}}
{{- end -}}

{{- /* (list PATCH FIELD VALUE) */ -}}
{{- define "talos-hash._isWrongField" -}}
  {{- $field := index . 1 }}{{ $value := last . -}}
  {{- if eq $field "order" -}}
    {{- if not (include "talos-hash._isOrder" $value) }}yes{{ end -}}
  {{- else if eq $field "selector" -}}
    {{- template "talos-hash._readSelector" list (first .) $value -}}
  {{- else if not (kindIs "slice" $value) -}}
    yes
  {{- else -}}
    {{- range $value -}}
      {{- if eq $field "kinds" -}}
        {{- if not (has . (list "TalosConfigTemplate" "TalosControlPlane" "ServerClass" "Server")) }}yes{{ end -}}
      {{- else if eq $field "strategicPatches" -}}
        {{- if not (kindIs "string" .) }}yes{{ end -}}
      {{- else if not (and (kindIs "map" .) (include "talos-hash._string" .op) (include "talos-hash._string" .path) (include "talos-hash._isOrder" .order)) -}}
        yes
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list PATCH SELECTOR): sets PATCH's `requirements`. Yes if SELECTOR is neither a label selector nor plain labels. */ -}}
{{- define "talos-hash._readSelector" -}}
  {{- $selector := last . }}{{ $requirements := list -}}
  {{- if not (kindIs "map" $selector) }}yes{{ $selector = dict }}{{ end -}}
  {{- $labels := $selector.matchLabels }}{{ if omit $selector "matchLabels" "matchExpressions" }}{{ $labels = $selector }}{{ end -}}
  {{- if kindIs "map" $labels -}}
    {{- range $key, $value := $labels -}}
      {{- if not (kindIs "string" $value) }}yes{{ end -}}
      {{- $requirements = append $requirements (dict "key" $key "operator" "In" "values" (list $value)) -}}
    {{- end -}}
  {{- else if not (kindIs "invalid" $labels) -}}
    yes
  {{- end -}}
  {{- if kindIs "slice" $selector.matchExpressions -}}
    {{- $requirements = concat $requirements $selector.matchExpressions -}}
  {{- else if not (kindIs "invalid" $selector.matchExpressions) -}}
    yes
  {{- end -}}
  {{- range $requirements -}}
    {{- if not (and (kindIs "map" .) (include "talos-hash._string" .key) (has .operator (list "In" "NotIn" "Exists" "DoesNotExist"))) }}yes{{ end -}}
  {{- end -}}
  {{- $_ := set (first .) "requirements" $requirements -}}
{{- end -}}
