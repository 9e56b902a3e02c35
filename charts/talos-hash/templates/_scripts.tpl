{{- /*
The post-renderer edits the scripts of Jobs, and a chart cannot follow a shell. So a Job is refused
if it may create a template or name a renamed one. A heredoc that holds talos-hash.marks has been named already.
*/ -}}
{{- define "talos-hash._checkScripts" -}}
  {{- $run := . }}{{ $configMaps := dict }}{{ $isRenaming := false -}}
  {{- range $run.templates }}{{ $isRenaming = or $isRenaming .managed }}{{ end -}}
  {{- range $run.objects -}}
    {{- if and (eq .kind "ConfigMap") (not .group) }}{{ $_ := set $configMaps (print .namespace "/" .name) .value.data }}{{ end -}}
  {{- end -}}
  {{- $kinds := join "|" $run.options.kinds | replace "*" `\w*` -}}

  {{- range $job := $run.objects -}}
    {{- if and (eq .group "batch") (has .kind (list "Job" "CronJob")) (not .skipped) -}}
      {{- $text := include "talos-hash._scriptText" (list $job $configMaps false .value.spec) -}}
      {{- if include "talos-hash._mentions" (list $text $run.kindWords) -}}
        {{- $written := regexFindAll (printf `kind["']?: *["']?(?:%s)\b` $kinds) $text -1 | len -}}
        {{- $named := splitList `"talos-hash/digest":"v1:` $text | rest | len -}}
        {{- if and $named (ge $named $written) -}}
          {{- range regexFindAll `[\w.-]+` $text -1 }}{{ $_ := set $run.marked . true }}{{ end -}}
        {{- else if or $isRenaming $written -}}
          {{- template "talos-hash._finding" list $run $job "embed-script" "" "has a script that may create or name a template, and a chart cannot edit a script" "write the name with talos-hash.name and talos-hash.marks from the library chart. If the script names no template that is renamed, ignore embed-script." -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list JOB CONFIG_MAPS IS_SCRIPT VALUE): the commands and variables in VALUE, and the ConfigMaps that it names. */ -}}
{{- define "talos-hash._scriptText" -}}
  {{- $job := first . }}{{ $configMaps := index . 1 }}{{ $isScript := index . 2 }}{{ $value := index . 3 -}}
  {{- if kindIs "string" $value -}}
    {{- if $isScript }}{{ $value }}{{ "\n" }}{{ end -}}
  {{- else if kindIs "slice" $value -}}
    {{- range $value }}{{ template "talos-hash._scriptText" list $job $configMaps $isScript . }}{{ end -}}
  {{- else if kindIs "map" $value -}}
    {{- range $key, $item := $value -}}
      {{- if and (hasPrefix "configMap" $key) (kindIs "map" $item) -}}
        {{- template "talos-hash._scriptText" list $job dict true (get $configMaps (print $job.namespace "/" $item.name)) -}}
      {{- else -}}
        {{- template "talos-hash._scriptText" list $job $configMaps (or $isScript (has $key (list "command" "args" "value"))) $item -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
