# The image that you built from deploy/Dockerfile and pushed. Required.
image: ""
imagePullSecrets: []
replicas: 3

# A Secret of yours whose keys become variables. It needs ATTACCA_DB and ATTACCA_SECRET_KEY.
existingSecret: ""
# Or the same keys and their values, of which the chart makes a Secret.
secrets: {}

# The settings file: see docs/operations/settings.md.
settings:
  log-format: json

resources:
  requests: { cpu: 500m, memory: 512Mi }

# A node listens only once it has migrated the store, which may take this long.
startupMinutes: 30

serviceMonitor:
  enabled: false
  labels: {}
  # A Secret whose "key" is a viewer's access key.
  keySecret: ""

# For certificates and other files that the settings name.
volumes: []
volumeMounts: []

podAnnotations: {}
serviceAccountName: ""
nodeSelector: {}
tolerations: []
