{{- /* Any mapping with a `kind` and a `name` is a reference. src/kube/references.ts is the specification. */ -}}

{{- /* (list RUN OBJECT) */ -}}
{{- define "talos-hash._findReferences" -}}
  {{- $run := first . }}{{ $object := last . }}{{ $words := append $run.kindWords "configref" -}}
  {{- range $key, $value := omit $object.value "kind" "apiVersion" -}}
    {{- if include "talos-hash._mentions" (list (print $key (toJson $value)) $words) -}}
      {{- template "talos-hash._walk" list $object (eq $key "spec") $key $value -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list OBJECT IN_SPEC PATH VALUE) */ -}}
{{- define "talos-hash._walk" -}}
  {{- $object := first . }}{{ $inSpec := index . 1 }}{{ $path := index . 2 }}{{ $value := index . 3 -}}
  {{- if kindIs "map" $value -}}
    {{- if and (kindIs "string" $value.name) (or (kindIs "string" $value.kind) (hasSuffix "configRef" $path)) -}}
      {{- template "talos-hash._push" list $object.references (dict "object" $object "inSpec" $inSpec "path" $path "value" $value "name" $value.name) -}}
    {{- end -}}
    {{- range $key, $item := $value -}}
      {{- if and $item (not (kindIs "string" $item)) }}{{ template "talos-hash._walk" list $object $inSpec (print $path "." $key) $item }}{{ end -}}
    {{- end -}}
  {{- else if kindIs "slice" $value -}}
    {{- range $index, $item := $value -}}
      {{- if and $item (not (kindIs "string" $item)) }}{{ template "talos-hash._walk" list $object $inSpec (printf "%s[%d]" $path $index) $item }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list RUN REFERENCE): writes its template's new name, once. */ -}}
{{- define "talos-hash._move" -}}
  {{- $run := first . }}{{ $reference := last . -}}
  {{- if not $reference.moved -}}
    {{- $_ := set $reference "moved" true -}}
    {{- $object := $reference.object }}{{ $value := $reference.value }}{{ $name := $reference.name -}}
    {{- $kind := include "talos-hash._string" $value.kind -}}
    {{- $namespace := include "talos-hash._string" $value.namespace | default $object.namespace -}}
    {{- $group := "any" -}}
    {{- range list $value.group $value.apiGroup }}{{ if kindIs "string" . }}{{ $group = print "=" . }}{{ end }}{{ end -}}
    {{- with include "talos-hash._string" $value.apiVersion }}{{ $group = print "=" (include "talos-hash._group" .) }}{{ end -}}
    {{- $place := printf "%s.name: %q" $reference.path $name -}}

    {{- $names := list }}{{ $titles := list }}{{ $namesakes := get $run.named (print $namespace "/" $name) | default dict -}}
    {{- range $namesakes -}}
      {{- if and (eq .kind $kind) (has $group (list "any" (print "=" .group))) -}}
        {{- if and .managed .underWay -}}
          {{- template "talos-hash._finding" list $run $object "invalid-template" $place "refers to itself through its spec" `remove the reference, or annotate the template talos-hash/skip: "true".` -}}
        {{- else if .managed -}}
          {{- template "talos-hash._settle" list $run . -}}
        {{- end -}}
        {{- $names = append $names .newName | uniq }}{{ $titles = append $titles (printf "%s (%s)" .title .group) | uniq -}}
      {{- end -}}
    {{- end -}}

    {{- if eq (len $names) 1 -}}
      {{- $_ := set $value "name" (first $names) -}}
    {{- else if gt (len $titles) 1 -}}
      {{- template "talos-hash._finding" list $run $object "ambiguous-reference" $place (print "could mean " (join " or " $titles)) "write the namespace and API group on both sides." -}}
    {{- else if $names -}}
    {{- else if and (regexMatch $run.options.kindPattern $kind) (or (eq $group "any") (hasSuffix ".cluster.x-k8s.io" $group)) -}}
      {{- /* A pattern, as in a selector's `name: ".*"`, is no object's name. */ -}}
      {{- if not (regexMatch `[*+?|[]` $name) -}}
        {{- template "talos-hash._unmatched" list $run $object "dangling-reference" $place (print "refers to a " $kind) $name -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list RUN OBJECT CODE PLACE SAYS NAME): a name that no template here has. */ -}}
{{- define "talos-hash._unmatched" -}}
  {{- $run := first . }}{{ $name := last . -}}
  {{- if not (or (regexMatch $run.options.externalPattern $name) (hasKey $run.marked $name)) -}}
    {{- $hint := "correct the name. " -}}
    {{- range get $run.named (print "/" $name) | default dict -}}
      {{- $hint = printf "the template of that name is the %s in the API group %s. " .title .group -}}
    {{- end -}}
    {{- $fix := print $hint "If another release owns it, name it with --external, or under `external` in the library chart." -}}
    {{- template "talos-hash._finding" concat (slice . 0 4) (list (print (index . 4) " that is not rendered") $fix) -}}
  {{- end -}}
{{- end -}}
