{{- /* Small mistakes that would make the renaming pass something by. src/render/checks/near-misses.ts is the specification. */ -}}

{{- define "talos-hash._spelling" -}}
  {{- trim . | lower | trimSuffix "s" -}}
{{- end -}}

{{- /* (list RUN REFERENCE): refuses one that has the name of a template, but not its kind or group as it is spelled. */ -}}
{{- define "talos-hash._checkSpelling" -}}
  {{- $run := first . }}{{ $reference := last . }}{{ $kind := $reference.kind }}{{ $provider := "" -}}
  {{- if contains "infrastructure" (lower $reference.path) }}{{ $provider = "infrastructure." }}{{ end -}}
  {{- if contains ".bootstrap." $reference.path }}{{ $provider = "bootstrap." }}{{ end -}}
  {{- range and $provider $reference.isInPlace (get $run.named (print $reference.namespace "/" $reference.name)) | default dict -}}
    {{- if and .managed (hasPrefix $provider .group) (or (not $kind) (eq (include "talos-hash._spelling" $kind) (include "talos-hash._spelling" .kind))) -}}
      {{- $fault := not $kind | ternary "no kind" (print "the kind " (toJson $kind)) }}{{ $fix := printf "write kind: %s." .kind -}}
      {{- if eq $kind .kind }}{{ $fault = "another API group" }}{{ $fix = printf "use the API group %s." .group }}{{ end -}}
      {{- if or (ne $kind .kind) (not $reference.ofProvider) -}}
        {{- $says := printf "names a %s with %s, and would be left behind when that is renamed" .kind $fault -}}
        {{- template "talos-hash._finding" list $run $reference.object "malformed-reference" $reference.place $says $fix -}}
      {{- end -}}
      {{- break -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* Refuses an entry of `kinds` that matches nothing, where that must be a mistake. `embed` judges the near ones. */ -}}
{{- define "talos-hash._checkKinds" -}}
  {{- range $pattern := without .options.kinds "TalosConfigTemplate" -}}
    {{- $mentions := dict -}}
    {{- range $object := $.objects -}}
      {{- range prepend (values .references) . -}}
        {{- if and .ofProvider (hasSuffix "Template" .kind) (not (hasKey $mentions .kind)) }}{{ $_ := set $mentions .kind $object }}{{ end -}}
      {{- end -}}
    {{- end -}}
    {{- $isIdle := true -}}
    {{- range keys $mentions }}{{ if regexMatch (include "talos-hash._pattern" (list $pattern)) . }}{{ $isIdle = false }}{{ end }}{{ end -}}
    {{- range $kind, $object := ternary $mentions dict $isIdle -}}
      {{- $isTypo := regexMatch (include "talos-hash._spelling" $pattern | list | include "talos-hash._pattern") (include "talos-hash._spelling" $kind) -}}
      {{- if and (not (regexMatch $.options.kindPattern $kind)) (or $isTypo (and $.isRequired (not $.templates))) -}}
        {{- $says := printf "%s not renamed, and --kinds %s matches nothing" (eq $object.kind $kind | ternary "is" (printf "names a %s that is" $kind)) $pattern -}}
        {{- $fix := ternary "did you mean %q? If not, ignore unmatched-kind." "add %s to kinds, or ignore unmatched-kind." $isTypo -}}
        {{- template "talos-hash._finding" list $ $object "unmatched-kind" "" $says (printf $fix $kind) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list RUN DOCUMENT): refuses two objects that a `{{-` has made one. src/render/checks/glued.ts is the specification. */ -}}
{{- define "talos-hash._checkGlue" -}}
  {{- $run := first . }}{{ $text := print "\n" (trim (last .).text) -}}
  {{- if and (contains "---" $text) (contains "cluster.x-k8s.io" $text) (not (has "glued-documents" $run.options.ignore))
    (regexMatch `(?s)\nkind:.*[^\n]---[ \t]*\r?\n(?:[ \t]*(?:#[^\n]*)?\r?\n)*(?:[a-zA-Z]+:.*\n)?kind:` $text) -}}
    {{- $_ := set $run "isUnreadable" true -}}
    {{- $object := dict "title" "a line" "document" (last .) "annotations" dict -}}
    {{- template "talos-hash._finding" list $run $object "glued-documents" "" `ends in "---", so two objects are one document, and the first is lost` "remove the dash of the {{- or -}} that eats the newline before it." -}}
  {{- end -}}
{{- end -}}
