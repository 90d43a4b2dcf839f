story: A term reaches across namespaces if it lists some or has a namespaceSelector, even an empty one.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      scopes: [CrossNamespacePodAffinity]
      hard: {pods: 9}
steps:
  - create: Pod a-dev/listed
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, namespaces: [b-dev]}]
    admitted: true
    usage: {a: {pods: 1}}
  - create: Pod a-dev/selected
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, podAffinityTerm: {topologyKey: zone, namespaceSelector: {}}}
    admitted: true
    usage: {a: {pods: 1}}
  - create: Pod a-dev/local
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, namespaces: []}]
    admitted: true
    usage: {}
