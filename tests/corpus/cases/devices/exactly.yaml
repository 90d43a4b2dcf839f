story: A claim's requests add up by class. Asking for all devices costs 32, and an unknown mode nothing.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {count/resourceclaims.resource.k8s.io: 9, gpu.deviceclass.resource.k8s.io/devices: 34}
steps:
  - create: ResourceClaim a-dev/many
    spec:
      devices:
        requests:
          - {name: two, exactly: {deviceClassName: gpu, allocationMode: ExactCount, count: 2}}
          - {name: all, exactly: {deviceClassName: gpu, allocationMode: All}}
          - {name: odd, exactly: {deviceClassName: gpu, allocationMode: Future, count: 5}}
    admitted: true
    usage: {a: {count/resourceclaims.resource.k8s.io: 1, gpu.deviceclass.resource.k8s.io/devices: 34}}
  - create: ResourceClaim a-prod/one
    spec: {devices: {requests: [{name: one, exactly: {deviceClassName: gpu}}]}}
    refused: >-
      resourceclaims.resource.k8s.io "one" is forbidden: exceeded quota: a, requested:
      gpu.deviceclass.resource.k8s.io/devices=1, used: gpu.deviceclass.resource.k8s.io/devices=34, limited:
      gpu.deviceclass.resource.k8s.io/devices=34
