{{- /* Moves the `resourceNames` of a Role or ClusterRole. src/render/roles.ts is the specification. */ -}}

{{- /* (list RUN OBJECT) */ -}}
{{- define "talos-hash._moveRules" -}}
  {{- $run := first . }}{{ $role := last . -}}
  {{- if and (eq $role.group "rbac.authorization.k8s.io") (has $role.kind (list "Role" "ClusterRole")) (kindIs "slice" $role.value.rules) -}}
    {{- range $index, $value := $role.value.rules -}}
      {{- if and (kindIs "map" $value) (kindIs "slice" $value.resourceNames) -}}
        {{- $rule := dict "value" $value "index" $index "targets" dict -}}
        {{- range $key := list "apiGroups" "resources" "verbs" -}}
          {{- $strings := list }}{{ $items := get $value $key -}}
          {{- range kindIs "slice" $items | ternary $items list }}{{ if kindIs "string" . }}{{ $strings = append $strings . }}{{ end }}{{ end -}}
          {{- $_ := set $rule $key $strings -}}
        {{- end -}}
        {{- $resources := list }}{{ range $rule.resources }}{{ $resources = splitList "/" . | first | append $resources | uniq }}{{ end -}}
        {{- $_ := set $rule "isSole" (and (eq (len $resources) 1) (ne (first $resources) "*")) }}{{ $_ := set $rule "resource" (first $resources) -}}

        {{- template "talos-hash._linkRule" list $run $role $rule -}}
        {{- if and $rule.targets $rule.isSole -}}
          {{- template "talos-hash._replaceNames" list $run $role $rule -}}
        {{- else if $rule.targets -}}
          {{- template "talos-hash._addRules" list $role $rule -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list RUN ROLE RULE): fills RULE's `targets`, the templates that each of its names means, by position. */ -}}
{{- define "talos-hash._linkRule" -}}
  {{- $run := first . }}{{ $role := index . 1 }}{{ $rule := last . }}{{ $soleKind := "" -}}
  {{- if and $rule.isSole $rule.resource (regexMatch `(?m)^\*$|\.cluster\.x-k8s\.io$` (join "\n" $rule.apiGroups)) -}}
    {{- range reverse $run.options.kinds -}}
      {{- if regexMatch (print (lower .) "s" | list | include "talos-hash._pattern") $rule.resource }}{{ $soleKind = . }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- range $index, $name := $rule.value.resourceNames -}}
    {{- if kindIs "string" $name -}}
      {{- $targets := list -}}
      {{- range get $run.named (print $role.namespace "/" $name) | default dict -}}
        {{- if include "talos-hash._covered" (list $rule .) | fromJsonArray }}{{ $targets = append $targets . }}{{ end -}}
      {{- end -}}
      {{- if gt (len $targets) 1 -}}
        {{- /* The post-renderer takes them type by type, in the order in which the types first occur in any namespace. */ -}}
        {{- $types := list }}{{ $found := $targets }}{{ $targets = list -}}
        {{- range get $run.named (print "/" $name) }}{{ $types = print .group "/" .kind | append $types | uniq }}{{ end -}}
        {{- range $type := $types -}}
          {{- range $found }}{{ if eq $type (print .group "/" .kind) }}{{ $targets = append $targets . }}{{ end }}{{ end -}}
        {{- end -}}
      {{- end -}}
      {{- if $targets -}}
        {{- $_ := set $rule.targets (printf "%08d" $index) $targets -}}
      {{- else if $soleKind -}}
        {{- $place := printf "rules[%d].resourceNames[%d]: %q" $rule.index $index $name -}}
        {{- template "talos-hash._unmatched" list $run $role "rbac-mismatch" $place (print "grants access to a " $soleKind) $name -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list RULE TEMPLATE): as JSON, the entries of `resources` that reach its type, with * narrowed to the type. */ -}}
{{- define "talos-hash._covered" -}}
  {{- $rule := first . }}{{ $plural := print (lower (last .).kind) "s" }}{{ $covered := list -}}
  {{- if or (has "*" $rule.apiGroups) (has (last .).group $rule.apiGroups) -}}
    {{- range $rule.resources -}}
      {{- $parts := splitList "/" . -}}
      {{- if eq . "*" -}}
        {{- $covered = concat $covered (list $plural (print $plural "/status")) -}}
      {{- else if has (first $parts) (list "*" $plural) -}}
        {{- $covered = prepend (rest $parts) $plural | join "/" | append $covered -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- uniq $covered | toJson -}}
{{- end -}}

{{- /* (list RUN ROLE RULE): each name is replaced where it stands; further names for it go last. */ -}}
{{- define "talos-hash._replaceNames" -}}
  {{- $run := first . }}{{ $role := index . 1 }}{{ $rule := last . }}{{ $names := dict -}}
  {{- range $rule.value.resourceNames }}{{ template "talos-hash._push" list $names . }}{{ end -}}
  {{- range $position, $targets := $rule.targets -}}
    {{- $name := get $names $position }}{{ $wanted := list -}}
    {{- range $targets }}{{ $wanted = append $wanted .newName }}{{ end -}}
    {{- if not (or (has $name $wanted) (and (eq $role.kind "ClusterRole") (regexMatch $run.options.externalPattern $name))) -}}
      {{- $_ := set $names $position (first $wanted) -}}
    {{- end -}}
    {{- range without $wanted (get $names $position) -}}
      {{- if not (has . (values $names)) }}{{ template "talos-hash._push" list $names . }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $rule.value "resourceNames" (include "talos-hash._json" $names | fromJsonArray) -}}
{{- end -}}

{{- /* (list ROLE RULE): a rule shared with other resources stays whole; the new names get rules of their own. */ -}}
{{- define "talos-hash._addRules" -}}
  {{- $role := first . }}{{ $rule := last . }}{{ $types := dict }}{{ $inOrder := list -}}
  {{- range $rule.targets -}}
    {{- range . -}}
      {{- if ne .newName .name -}}
        {{- $key := print .group "/" .kind -}}
        {{- if not (hasKey $types $key) -}}
          {{- $_ := set $types $key (dict "sample" . "names" dict "seen" dict) }}{{ $inOrder = append $inOrder (get $types $key) -}}
        {{- end -}}
        {{- $type := get $types $key -}}
        {{- if not (hasKey $type.seen .newName) }}{{ template "talos-hash._push" list $type.names .newName }}{{ end -}}
        {{- $_ := set $type.seen .newName true -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- range $inOrder -}}
    {{- $narrow := dict "apiGroups" (list .sample.group) "verbs" (uniq $rule.verbs)
      "resources" (include "talos-hash._covered" (list $rule .sample) | fromJsonArray)
      "resourceNames" (include "talos-hash._json" .names | fromJsonArray) -}}
    {{- if not (has $narrow $role.value.rules) }}{{ $_ := set $role.value "rules" (append $role.value.rules $narrow) }}{{ end -}}
  {{- end -}}
{{- end -}}
