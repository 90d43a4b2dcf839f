story: A limit cannot be negative, absurd, unreadable, or a fraction of an object.
steps:
  - create: ClusterQuota a
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {cpu: -1, memory: "1e30", pods: 1.5}}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.hard[cpu]: -1 is negative; spec.hard[memory]: must be
      below 1e21; spec.hard[pods]: 1500m is not a whole number
  - create: ClusterQuota a
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {memory: 4GB}}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.hard.memory: "4GB" is not a quantity: write 4Gi or 4G
