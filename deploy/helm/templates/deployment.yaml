{{- $secret := .Values.existingSecret | default .Release.Name }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "attacca.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  progressDeadlineSeconds: {{ mul 60 (add1 .Values.startupMinutes) }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "attacca.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "attacca.labels" . | nindent 8 }}
      annotations:
        checksum/settings: {{ include (print .Template.BasePath "/settings.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      # 5 s to leave the Service, and 30 s to finish the work under way.
      terminationGracePeriodSeconds: 35
      # A Service's variables could be taken for settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      serviceAccountName: {{ .Values.serviceAccountName | quote }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "attacca.labels" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: attacca
          image: {{ required "set image to the one that you built from deploy/Dockerfile" .Values.image | quote }}
          args: [serve, --config, /etc/attacca/attacca.yaml]
          envFrom:
            - secretRef: { name: {{ $secret | quote }} }
          # Named again so that a pod without it does not start. It would otherwise keep a store of its own.
          env:
            - name: ATTACCA_DB
              valueFrom:
                secretKeyRef: { name: {{ $secret | quote }}, key: ATTACCA_DB }
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            {{- include "attacca.probe" (dict "path" "/health/live" "settings" .Values.settings) | nindent 12 }}
            periodSeconds: 2
            failureThreshold: {{ mul 30 .Values.startupMinutes }}
          readinessProbe:
            {{- include "attacca.probe" (dict "path" "/health/ready" "settings" .Values.settings) | nindent 12 }}
            periodSeconds: 2
          livenessProbe:
            {{- include "attacca.probe" (dict "path" "/health/live" "settings" .Values.settings) | nindent 12 }}
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources: {{ toJson .Values.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: settings, mountPath: /etc/attacca, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            {{- with .Values.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - { name: settings, configMap: { name: {{ .Release.Name | quote }} } }
        - { name: tmp, emptyDir: {} }
        {{- with .Values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
