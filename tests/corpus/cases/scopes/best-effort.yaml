story: A pod is BestEffort unless a container, an init container or the pod asks for some CPU or memory.
given:
  ClusterQuota best-effort:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, scopes: [BestEffort], hard: {pods: 9}}
  ClusterQuota rest:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, scopes: [NotBestEffort], hard: {pods: 9}}
steps:
  - create: Pod a-dev/zero
    spec: {containers: [{name: app, resources: {requests: {cpu: 0, ephemeral-storage: 1Gi}}}]}
    admitted: true
    usage: {best-effort: {pods: 1}}
  - create: Pod a-dev/init
    spec: {initContainers: [{name: init, resources: {requests: {memory: 1Mi}}}]}
    admitted: true
    usage: {rest: {pods: 1}}
  - create: Pod a-dev/pod-level
    spec: {resources: {requests: {cpu: 1}}}
    admitted: true
    usage: {rest: {pods: 1}}
