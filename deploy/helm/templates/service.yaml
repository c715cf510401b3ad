apiVersion: v1
kind: Service
metadata:
  {{- include "attacca.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "attacca.labels" . | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
