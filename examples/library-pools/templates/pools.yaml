{{- /* One call takes the templates and everything that names them. */ -}}
{{ include "talos-hash.render" (dict "context" $ "documents" (include "library-pools.documents" $)) }}
