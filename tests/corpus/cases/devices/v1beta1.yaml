story: In v1beta1 the class and the count sit on the request itself.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {gpu.deviceclass.resource.k8s.io/devices: 9}}
steps:
  - create: ResourceClaim a-dev/three
    apiVersion: resource.k8s.io/v1beta1
    spec: {devices: {requests: [{name: gpu, deviceClassName: gpu, allocationMode: ExactCount, count: 3}]}}
    admitted: true
    usage: {a: {gpu.deviceclass.resource.k8s.io/devices: 3}}
