{{- if .Values.serviceMonitor.enabled }}
{{- if hasKey .Values.settings "tls-cert" }}{{ fail "with tls-cert, write a ServiceMonitor that trusts your certificate" }}{{ end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "attacca.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "attacca.labels" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      # The label "namespace" is Attacca's own, so Kubernetes' gets another name.
      relabelings:
        - { sourceLabels: [namespace], targetLabel: kubernetes_namespace }
        - { action: labeldrop, regex: namespace }
      {{- with .Values.serviceMonitor.keySecret }}
      authorization:
        credentials: { name: {{ . | quote }}, key: key }
      {{- end }}
{{- end }}
