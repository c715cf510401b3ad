apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "attacca.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  # Every node is unready while the database is away, which must not hold up a machine's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "attacca.labels" . | nindent 6 }}
