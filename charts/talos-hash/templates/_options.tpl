{{- /* (list OPTIONS GIVEN OWN_KEYS): fills OPTIONS from the dict GIVEN, which may also hold OWN_KEYS. */ -}}
{{- define "talos-hash._options" -}}
  {{- $options := first . -}}
  {{- $defaults := dict "kinds" (list "TalosConfigTemplate") "external" list "hashLength" 6 "keep" true "argocd" false "ignore" list "pins" list "lookup" true -}}
  {{- range $key, $value := $defaults }}{{ $_ := set $options $key $value }}{{ end -}}
  {{- range $key, $value := index . 1 -}}
    {{- if or (has $key (last $)) (and (hasKey $defaults $key) (kindIs "invalid" $value)) -}}
    {{- else if not (hasKey $defaults $key) -}}
      {{- fail (printf "talos-hash: %q is not an option; the keys are %s" $key (concat (last $) (keys $defaults | sortAlpha) | join ", ")) -}}
    {{- else if and (ne $key "hashLength") (ne (kindOf $value) (kindOf (get $defaults $key))) -}}
      {{- fail (printf "talos-hash: %s must be a %s" $key (get $defaults $key | kindOf | replace "slice" "list")) -}}
    {{- else -}}
      {{- $_ := set $options $key $value -}}
    {{- end -}}
  {{- end -}}
  {{- if not (regexMatch `^([6-9]|[12]\d|3[012])$` (toString $options.hashLength)) -}}
    {{- fail "talos-hash: hashLength must be a whole number from 6 to 32" -}}
  {{- end -}}
  {{- if not (regexMatch `^([A-Z*][A-Za-z0-9*]* )+$` (print (join " " $options.kinds) " ")) -}}
    {{- fail "talos-hash: kinds takes kinds such as TalosConfigTemplate or *MachineTemplate" -}}
  {{- end -}}

  {{- $pins := dict -}}
  {{- range reverse $options.pins -}}
    {{- if not (and (kindIs "map" .) .kind .namespace .name (regexMatch `^v1:[0-9a-f]{64}$` (toString .digest))) -}}
      {{- fail "talos-hash: a pin needs a kind, namespace, name and digest, as talos-hash adopt writes them" -}}
    {{- end -}}
    {{- $_ := set $pins (list .kind .namespace .name .digest | join "/") . -}}
  {{- end -}}
  {{- $_ := set $options "pins" $pins -}}
  {{- $_ := set $options "kindPattern" (include "talos-hash._pattern" $options.kinds) -}}
  {{- $_ := set $options "externalPattern" (include "talos-hash._pattern" $options.external) -}}
{{- end -}}

{{- /* A regular expression for a list of names, in which * stands for anything. */ -}}
{{- define "talos-hash._pattern" -}}
  (?s)^(?:[^\s\S]{{ range . }}|{{ toString . | regexQuoteMeta | replace `\*` ".*" }}{{ end }})$
{{- end -}}
