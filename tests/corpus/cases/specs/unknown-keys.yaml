story: A key that nothing is ever charged under would limit nothing, so it is refused.
steps:
  - create: ClusterQuota a
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {count/events: 1, cpus: 1, limits.example.com/gpu: 1, limits.hugepages-2Mi: 1Gi}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.hard[count/events]: events are never counted;
      spec.hard[cpus]: unknown key; use a ResourceQuota key such as pods, requests.cpu or
      count/deployments.apps; spec.hard[limits.example.com/gpu]: this resource is charged by its request only;
      write requests.example.com/gpu; spec.hard[limits.hugepages-2Mi]: this resource is charged by its request
      only; write requests.hugepages-2Mi
