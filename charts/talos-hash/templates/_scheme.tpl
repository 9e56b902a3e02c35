{{- /*
Naming scheme v1, which never changes. src/naming is the specification.

In all of these files, a name that starts with "talos-hash._" is private. A template can return only text, so a yes is
any text and a no is none; anything else is returned by changing a dict that the caller passed.
*/ -}}

{{- /* The text that object-hash makes of a value. */ -}}
{{- define "talos-hash._text" -}}
  {{- if kindIs "string" . -}}
    {{- /* JavaScript counts a character beyond U+FFFF twice. */ -}}
    {{- $length := len (splitList "" .) -}}
    {{- if ne $length (len .) -}}
      {{- $length = add $length (len (regexFindAll `[^\x00-\x{FFFF}]` . -1)) -}}
    {{- end -}}
    string:{{ $length }}:{{ . }}
  {{- else if kindIs "map" . -}}
    {{- $keys := dict -}}
    {{- range $key, $_ := . }}{{ $_ := set $keys (include "talos-hash._sortKey" $key) $key }}{{ end -}}
    object:{{ len . }}:
    {{- range $key := $keys }}{{ template "talos-hash._text" $key }}:{{ template "talos-hash._text" index $ $key }},{{ end -}}
  {{- else if kindIs "slice" . -}}
    array:{{ len . }}:{{ range . }}{{ template "talos-hash._text" . }}{{ end }}
  {{- else if kindIs "bool" . -}}
    bool:{{ . }}
  {{- else if kindIs "invalid" . -}}
    Null
  {{- else -}}
    number:{{ if . }}{{ toJson . }}{{ else }}0{{ end }}
  {{- end -}}
{{- end -}}

{{- /* Go sorts by byte. JavaScript differs in one way: it puts U+E000 to U+FFFF, which start with these bytes, last. */ -}}
{{- define "talos-hash._sortKey" -}}
  {{- . | replace "\xee" "\xfe" | replace "\xef" "\xff" -}}
{{- end -}}

{{- /* (list KIND SPEC): the digest. SPEC stays as it is. */ -}}
{{- define "talos-hash._digest" -}}
  {{- $spec := index . 1 | toJson | fromJson -}}
  {{- template "talos-hash._endLines" list (first .) $spec dict -}}
  {{- include "talos-hash._text" $spec | sha256sum -}}
{{- end -}}

{{- /* (list KIND SPEC COUNTS): ends `data` and each strategic patch in one newline, or in as many as COUNTS says. */ -}}
{{- define "talos-hash._endLines" -}}
  {{- $spec := index . 1 }}{{ $counts := index . 2 -}}
  {{- if and (eq (first .) "TalosConfigTemplate") (kindIs "map" $spec.template) (kindIs "map" $spec.template.spec) -}}
    {{- $config := $spec.template.spec -}}
    {{- if and (kindIs "string" $config.data) $config.data -}}
      {{- $_ := set $config "data" (include "talos-hash._ended" (list $config.data (dig "data" 1 $counts))) -}}
    {{- end -}}
    {{- if kindIs "slice" $config.strategicPatches -}}
      {{- $patches := list }}{{ $listed := default list $counts.strategicPatches -}}
      {{- range $index, $patch := $config.strategicPatches -}}
        {{- if and (kindIs "string" $patch) $patch -}}
          {{- $count := 1 }}{{ if lt $index (len $listed) }}{{ $count = index $listed $index }}{{ end -}}
          {{- $patch = include "talos-hash._ended" (list $patch $count) -}}
        {{- end -}}
        {{- $patches = append $patches $patch -}}
      {{- end -}}
      {{- $_ := set $config "strategicPatches" $patches -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* (list TEXT COUNT): TEXT with COUNT newlines at its end. The "x" keeps those at its start. */ -}}
{{- define "talos-hash._ended" -}}
  {{- print "x" (first .) | trimAll "\n" | trimPrefix "x" }}{{ repeat (int (last .)) "\n" -}}
{{- end -}}

{{- /* (list NAME DIGEST): whether NAME ends in the start of DIGEST. */ -}}
{{- define "talos-hash._endsInOwnHash" -}}
  {{- $parts := splitList "-" (first .) }}{{ $suffix := last $parts -}}
  {{- if and (rest $parts) (ge (len $suffix) 6) (le (len $suffix) 32) (hasPrefix $suffix (last .)) }}yes{{ end -}}
{{- end -}}

{{- /* (list NAME DIGEST HASH_LENGTH): the new name. */ -}}
{{- define "talos-hash._hashedName" -}}
  {{- if include "talos-hash._endsInOwnHash" (initial .) -}}
    {{- first . -}}
  {{- else -}}
    {{- $length := int (last .) -}}
    {{- first . | trunc (int (sub 252 $length)) | trimSuffix "." }}-{{ index . 1 | trunc $length -}}
  {{- end -}}
{{- end -}}
