# A daemon of its own for one pod. The program needs no GPU, CUDA or TLS: it shares a socket.
# Needs Kubernetes 1.29, where an init container can keep running.
apiVersion: v1
kind: Pod
metadata:
  name: simulation
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 30
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  securityContext:
    # For both containers: only the daemon's user may open its socket.
    runAsUser: 10001
    runAsGroup: 10001
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  initContainers:
    - name: reprised
      image: reprise:0.1.0
      restartPolicy: Always
      args: [--backend=cuda, "--listen=unix:/run/reprise/reprise.sock", --grace=20s]
      # The program starts once this passes.
      startupProbe:
        exec:
          command: [reprise, status, "--server=unix:/run/reprise/reprise.sock"]
        periodSeconds: 2
        timeoutSeconds: 5
        failureThreshold: 90
      resources:
        limits: {nvidia.com/gpu: 1}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: socket, mountPath: /run/reprise}
        - {name: cache, mountPath: /var/cache/reprise}
        - {name: tmp, mountPath: /tmp}
  containers:
    # Put your own image and program here.
    - name: simulation
      image: reprise:0.1.0
      command: [reprise, run, /opt/reprise/share/reprise/examples/heat.txtpb, --json]
      env:
        - {name: REPRISE_SERVER, value: "unix:/run/reprise/reprise.sock"}
        # An image that is built on NVIDIA's would otherwise see every GPU of the node.
        - {name: NVIDIA_VISIBLE_DEVICES, value: void}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: socket, mountPath: /run/reprise}
  volumes:
    - {name: socket, emptyDir: {}}
    - {name: cache, emptyDir: {}}
    - {name: tmp, emptyDir: {}}
