# A sweep over every daemon of the Helm release "reprise" in the namespace "reprise". It needs no
# GPU itself. Its log has one JSON object for each point; for files, mount a claim and add --out.
apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
  namespace: reprise
spec:
  # The client moves a point to another daemon by itself, and not converging would only repeat.
  backoffLimit: 0
  template:
    metadata:
      labels:
        reprise-client: "true"  # for the chart's NetworkPolicy
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sweep
          image: reprise:0.1.0
          command:
            - reprise
            - run
            - /opt/reprise/share/reprise/examples/heat.txtpb
            - --sweep=top=25,50,75,100
            - --json
          env:
            - {name: REPRISE_SERVER, value: "reprise.reprise.svc:7411"}
            - {name: REPRISE_TLS_CERT, value: /etc/reprise/tls/tls.crt}
            - {name: REPRISE_TLS_KEY, value: /etc/reprise/tls/tls.key}
            - {name: REPRISE_TLS_CA, value: /etc/reprise/tls/ca.crt}
            # An image that is built on NVIDIA's would otherwise see every GPU of the node.
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/reprise/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: reprise-client-tls, defaultMode: 288}  # 0440
