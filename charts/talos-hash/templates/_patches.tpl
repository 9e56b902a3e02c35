{{- /* Compiles `order` fields and TalosConfigPatch documents away. src/render/patch-order.ts is the specification. */ -}}

{{- define "talos-hash._orderPatches" -}}
  {{- range $object := .objects -}}
    {{- $spec := kindIs "map" .value.spec | ternary .value.spec dict }}{{ $holders := dict -}}
    {{- if and (eq .group "metal.sidero.dev") (has .kind (list "Server" "ServerClass")) -}}
      {{- $_ := set $holders "spec" $spec -}}
    {{- else if and .ofProvider (eq .kind "TalosConfigTemplate") (kindIs "map" $spec.template) (kindIs "map" $spec.template.spec) -}}
      {{- $_ := set $holders "spec.template.spec" $spec.template.spec -}}
    {{- else if and .ofProvider (eq .kind "TalosControlPlane") (kindIs "map" $spec.controlPlaneConfig) -}}
      {{- range $key, $config := pick $spec.controlPlaneConfig "init" "controlplane" -}}
        {{- /* An empty "init" is unused, and a patch in it would switch it on. */ -}}
        {{- if and (kindIs "map" $config) $config (or (ne $key "init") $config.generateType) -}}
          {{- $_ := set $holders (print "spec.controlPlaneConfig." $key) $config -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}

    {{- range $path, $holder := $holders -}}
      {{- $selecting := list -}}
      {{- range $.patches }}{{ if include "talos-hash._selects" (list . $object) }}{{ $selecting = append $selecting .value.spec }}{{ end }}{{ end -}}
      {{- range list "configPatches" "strategicPatches" }}{{ template "talos-hash._orderList" list $ $object $path $holder . $selecting }}{{ end -}}
    {{- end -}}
    {{- /* A Server may have had no spec. */ -}}
    {{- if and $holders $spec }}{{ $_ := set .value "spec" $spec }}{{ end -}}
  {{- end -}}
{{- end -}}

{{- /* (list RUN OBJECT PATH HOLDER KEY SHARED_SPECS) */ -}}
{{- define "talos-hash._orderList" -}}
  {{- $run := first . }}{{ $object := index . 1 }}{{ $holder := index . 3 }}{{ $key := index . 4 -}}
  {{- $path := print (index . 2) "." $key }}{{ $own := index $holder $key -}}
  {{- $sorted := dict }}{{ $isNeeded := false }}{{ $fault := list -}}
  {{- if not (has (kindOf $own) (list "slice" "invalid")) }}{{ $fault = list $path "has patches that are not a list" }}{{ $own = list }}{{ end -}}
  {{- range $index, $entry := default list $own -}}
    {{- if and (kindIs "map" $entry) (hasKey $entry "order") -}}
      {{- $isNeeded = true -}}
      {{- if not (or $fault (include "talos-hash._isOrder" $entry.order)) -}}
        {{- $fault = list (printf "%s[%d].order" $path $index) "has an order that is not a whole number" -}}
      {{- end -}}
    {{- end -}}
    {{- template "talos-hash._sortIn" list $sorted 0 $entry -}}
  {{- end -}}
  {{- range $spec := last . -}}
    {{- range $entry := get $spec $key | default list -}}
      {{- $isNeeded = true -}}
      {{- if and (kindIs "string" $entry) $entry }}{{ $entry = include "talos-hash._ended" (list $entry 1) }}{{ end -}}
      {{- template "talos-hash._sortIn" list $sorted $spec.order $entry -}}
    {{- end -}}
  {{- end -}}

  {{- if and $isNeeded $fault -}}
    {{- template "talos-hash._finding" list $run $object "invalid-config-patch" (first $fault) (last $fault) "write it out in the chart." -}}
  {{- else if $isNeeded -}}
    {{- $_ := set $holder $key (include "talos-hash._json" $sorted | fromJsonArray) -}}
  {{- end -}}
{{- end -}}

{{- /* (list SORTED DEFAULT_ORDER ENTRY): under a key that sorts by order, made positive, and then by arrival. */ -}}
{{- define "talos-hash._sortIn" -}}
  {{- $order := index . 1 }}{{ $entry := index . 2 -}}
  {{- if kindIs "map" $entry -}}
    {{- if kindIs "float64" $entry.order }}{{ $order = $entry.order }}{{ end -}}
    {{- $entry = omit $entry "order" -}}
  {{- end -}}
  {{- $_ := set (first .) (printf "%017d %08d" (add 9007199254740992 $order) (len (first .))) $entry -}}
{{- end -}}

{{- define "talos-hash._isOrder" -}}
  {{- if or (kindIs "invalid" .) (and (kindIs "float64" .) (eq . (floor .)) (lt . 9007199254740992.0) (gt . -9007199254740992.0)) }}yes{{ end -}}
{{- end -}}

{{- /* (list PATCH OBJECT) */ -}}
{{- define "talos-hash._selects" -}}
  {{- $patch := first . }}{{ $object := last . -}}
  {{- $labels := kindIs "map" $object.metadata.labels | ternary $object.metadata.labels dict -}}
  {{- $holds := and (has $object.kind $patch.kinds) (or (eq $object.group "metal.sidero.dev") (eq $object.namespace $patch.namespace)) -}}
  {{- range $patch.requirements -}}
    {{- $found := hasKey $labels .key -}}
    {{- if hasSuffix "In" .operator -}}
      {{- $found = and (kindIs "string" (index $labels .key)) (kindIs "slice" .values) (has (get $labels .key) .values) -}}
    {{- end -}}
    {{- $holds = and $holds (eq $found (has .operator (list "In" "Exists"))) -}}
  {{- end -}}
  {{- if $holds }}yes{{ end -}}
{{- end -}}
