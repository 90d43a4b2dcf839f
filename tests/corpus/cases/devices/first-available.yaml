story: A request with alternatives pays for every class that it names, each at its largest count.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {big.deviceclass.resource.k8s.io/devices: 9, small.deviceclass.resource.k8s.io/devices: 9}
steps:
  - create: ResourceClaim a-dev/any
    spec:
      devices:
        requests:
          - name: gpu
            firstAvailable:
              - {name: best, deviceClassName: big, allocationMode: ExactCount, count: 1}
              - {name: good, deviceClassName: small, allocationMode: ExactCount, count: 4}
              - {name: fair, deviceClassName: small, allocationMode: ExactCount, count: 2}
    admitted: true
    usage: {a: {big.deviceclass.resource.k8s.io/devices: 1, small.deviceclass.resource.k8s.io/devices: 4}}
