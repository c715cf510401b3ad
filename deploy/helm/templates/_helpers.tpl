{{- define "attacca.labels" -}}
app.kubernetes.io/name: attacca
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "attacca.metadata" -}}
name: {{ .Release.Name | quote }}
labels:
  {{- include "attacca.labels" . | nindent 2 }}
{{- end }}

{{- define "attacca.probe" -}}
httpGet: { path: {{ .path }}, port: http, scheme: {{ hasKey .settings "tls-cert" | ternary "HTTPS" "HTTP" }} }
timeoutSeconds: 3
{{- end }}
