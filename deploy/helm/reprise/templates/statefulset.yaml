apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "reprise.metadata" . | nindent 2 }}
spec:
  serviceName: {{ include "reprise.name" . }}
  replicas: {{ .Values.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "reprise.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "reprise.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- with .Values.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      affinity: {{ toJson .Values.affinity }}
      tolerations: {{ toJson .Values.tolerations }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.graceSeconds .Values.saveSeconds 10 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each mount makes the cache group-writable, and the daemon will not trust it.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: reprised
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --backend=cuda
            - --listen=0.0.0.0:{{ .Values.ports.grpc }}
            - --listen=unix:/tmp/reprise.sock
            - --health-listen=0.0.0.0:{{ .Values.ports.health }}
            - --metrics-listen=0.0.0.0:{{ .Values.ports.metrics }}
            {{- if .Values.tls.enabled }}
            - --tls-cert=/etc/reprise/tls/tls.crt
            - --tls-key=/etc/reprise/tls/tls.key
            - --tls-client-ca=/etc/reprise/tls/ca.crt
            {{- else }}
            - --insecure
            {{- end }}
            - --cache-dir=/var/cache/reprise/code
            {{- /* Half of the volume, since a pod that overfills it is evicted. */}}
            - --cache-size={{ mul (regexFind "^[0-9]+" .Values.cache.size) (get (dict "Mi" 512 "Gi" 524288 "Ti" 536870912) (regexFind ".i$" .Values.cache.size)) }}Ki
            - --grace={{ .Values.graceSeconds }}s
            - --save-time={{ .Values.saveSeconds }}s
            - --state-dir
            - {{ ternary "/var/lib/reprise/sessions" "" .Values.state.enabled | quote }}
            - --log-format=json
            - --log-level={{ .Values.logLevel }}
            {{- if .Values.allowKernels }}
            - --allow-kernels
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            # For `kubectl exec POD -- reprise status`.
            - {name: REPRISE_SERVER, value: "unix:/tmp/reprise.sock"}
          ports:
            - {name: grpc, containerPort: {{ .Values.ports.grpc }}}
            - {name: health, containerPort: {{ .Values.ports.health }}}
            - {name: metrics, containerPort: {{ .Values.ports.metrics }}}
          # Waking a GPU's driver can take a minute, and a check waits up to 3 s for the device.
          startupProbe:
            grpc: {port: {{ .Values.ports.health }}}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          readinessProbe:
            grpc: {port: {{ .Values.ports.health }}}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            grpc: {port: {{ .Values.ports.health }}, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
          resources: {{ merge (dict "limits" (dict .Values.gpu.resource 1)) .Values.resources | toJson }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: cache, mountPath: /var/cache/reprise}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.state.enabled }}
            - {name: state, mountPath: /var/lib/reprise}
            {{- end }}
            {{- if .Values.tls.enabled }}
            - {name: tls, mountPath: /etc/reprise/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- if .Values.tls.enabled }}
        - name: tls
          secret:
            secretName: {{ quote .Values.tls.secretName }}
            defaultMode: 288  # 0440
        {{- end }}
        {{- if not .Values.cache.persistent }}
        - name: cache
          emptyDir:
            sizeLimit: {{ .Values.cache.size }}
        {{- end }}
  {{- if or .Values.cache.persistent .Values.state.enabled }}
  volumeClaimTemplates:
    {{- range $name, $volume := dict "cache" .Values.cache "state" .Values.state }}
    {{- if or $volume.persistent $volume.enabled }}
    - metadata:
        name: {{ $name }}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $volume.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $volume.size }}
    {{- end }}
    {{- end }}
  {{- end }}
