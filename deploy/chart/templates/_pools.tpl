{{/* Every pool by name, with its defaults filled in, as JSON. */}}
{{- define "plygrid.pools" -}}
{{- $pools := dict }}
{{- range $name, $given := .Values.pools }}
  {{- if kindIs "map" $given }}
    {{- $pool := mergeOverwrite (deepCopy $.Values.poolDefaults) (deepCopy $given) }}
    {{- if $pool.autoscaling.enabled }}
      {{- if or (eq $pool.engine "auto") (not $pool.slots) }}
        {{- fail (printf "pools.%s: autoscaling must know what a pod brings; set engine (such as stockfish) and slots" $name) }}
      {{- end }}
      {{- if gt (int $pool.autoscaling.minReplicas) (int $pool.autoscaling.maxReplicas) }}
        {{- fail (printf "pools.%s.autoscaling: minReplicas is above maxReplicas" $name) }}
      {{- end }}
    {{- end }}
    {{- $file := base $pool.engine }}
    {{- $_ := set $pool "offered" (trimSuffix (ext $file) $file | lower) }}
    {{- $_ := set $pools $name $pool }}
  {{- end }}
{{- end }}
{{- toJson $pools }}
{{- end }}

{{/*
The coordinator's --pool flags. Fixed pools come first, so that autoscaled ones get only the rest of
the demand. An engine's last pool needs no bound, and so can be resized with no new coordinator.
*/}}
{{- define "plygrid.poolArgs" -}}
{{- $pools := include "plygrid.pools" . | fromJson }}
{{- $order := list }}
{{- $last := dict }}
{{- range $autoscaled := list false true }}
  {{- range $name, $pool := $pools }}
    {{- if and (eq $pool.autoscaling.enabled $autoscaled) (ne $pool.engine "auto") }}
      {{- $order = append $order $name }}
      {{- $_ := set $last $pool.offered $name }}
    {{- end }}
  {{- end }}
{{- end }}
{{- range $name := $order }}
  {{- $pool := get $pools $name }}
  {{- $pods := ternary $pool.autoscaling.maxReplicas $pool.replicas $pool.autoscaling.enabled }}
- --pool={{ $name }}={{ $pool.offered }}
  {{- if ne (get $last $pool.offered) $name }}:{{ mul $pods (max 1 $pool.slots) }}{{ end }}
{{- end }}
{{- end }}
