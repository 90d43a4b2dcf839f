story: The selector is required and must be able to match. An empty one selects every namespace.
steps:
  - create: ClusterQuota a
    spec: {hard: {pods: 1}}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.namespaceSelector: is required; {} selects every
      namespace
  - create: PortPool a
    spec: {namespaceSelector: {matchExpressions: [{key: tenant, operator: In}]}, nodePorts: [30100]}
    refused: >-
      portpools.stint.dev "a" is forbidden: spec.namespaceSelector.matchExpressions[0]: In and NotIn need at
      least one value
  - create: ClusterQuota a
    spec: {namespaceSelector: {matchLabels: {tenant: team a}}, hard: {pods: 1}}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.namespaceSelector: no label can have the key or value
      "team a"
  - create: ClusterQuota a
    spec: {namespaceSelector: {}, hard: {pods: 0}}
    admitted: true
  - create: Pod lone/web
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested: pods=1, used: pods=0, limited: pods=0
  - create: ClusterQuota a
    spec: {namespaceSelector: [], hard: {pods: 1}}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.namespaceSelector: invalid type: sequence,
      expected a label selector
  - create: UIDPool a
    spec: {namespaceSelector: {matchLabels: {Example.com/tenant: a}}, range: 1000-1999/100}
    refused: >-
      uidpools.stint.dev "a" is forbidden: spec.namespaceSelector: no label can have the key or value
      "Example.com/tenant"
