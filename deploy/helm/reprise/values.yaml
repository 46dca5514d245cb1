# One pod, and one GPU, each.
replicas: 1

image:
  # Build it from deploy/Dockerfile, and push it where the cluster can pull it.
  repository: reprise
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

tls:
  # Without it, whoever reaches a pod can use its GPU and its named sessions.
  enabled: true
  # Has tls.crt and tls.key for the Service's name, and the ca.crt that signed the clients.
  secretName: reprise-tls

ports:
  grpc: 7411
  # Plain text and nothing but health, because the kubelet's probes cannot speak TLS.
  health: 7412
  metrics: 9411

# How long running replays may go on after SIGTERM, and how long saving may take after that. The pod
# gets both, and 10 seconds more.
graceSeconds: 20
saveSeconds: 60
# Lets clients run their own CUDA kernels, which trusts each of them with the pod.
allowKernels: false
logLevel: info
# More flags for reprised, such as ["--max-sessions=64"]. They override the chart's own.
extraArgs: []

# Compiled code. It lasts as long as the pod, or with `persistent` as long as a claim of each pod.
cache:
  # The daemon fills up to half of it.
  size: 4Gi
  persistent: false
  storageClassName: ""

# A claim for each pod, in which its named sessions wait for the next one. Without it they are lost.
state:
  enabled: true
  # Room for all that they hold on the GPU.
  size: 32Gi
  storageClassName: ""

gpu:
  # Another name for a MIG slice, such as nvidia.com/mig-1g.10gb.
  resource: nvidia.com/gpu
# Often "nvidia", where that is not the nodes' default runtime.
runtimeClassName: ""
# The GPU is added to the limits.
resources:
  requests:
    cpu: "1"
    memory: 2Gi
nodeSelector: {}
affinity: {}
tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule
podAnnotations: {}

# Needs the Prometheus operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Lets nothing out of the pods, and only these peers in.
networkPolicy:
  enabled: false
  clients:
    - podSelector:
        matchLabels:
          reprise-client: "true"
  scrapers:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
