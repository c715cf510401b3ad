apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "attacca.metadata" . | nindent 2 }}
data:
  attacca.yaml: {{ toYaml .Values.settings | quote }}
{{- if not .Values.existingSecret }}
{{- range list "ATTACCA_DB" "ATTACCA_SECRET_KEY" }}
{{- $_ := required (printf "set existingSecret, or secrets.%s" .) (get $.Values.secrets .) }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "attacca.metadata" . | nindent 2 }}
stringData:
  {{- toYaml .Values.secrets | nindent 2 }}
{{- else if .Values.secrets }}
{{- fail "set existingSecret or secrets, not both" }}
{{- end }}
