story: PriorityClass takes all four operators. NotIn and DoesNotExist match a pod without a class.
given:
  ClusterQuota any:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 9}, scopes: [PriorityClass]}
  ClusterQuota high:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {pods: 9}
      scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
  ClusterQuota none:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {pods: 9}
      scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: DoesNotExist}]}
  ClusterQuota not-high:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {pods: 9}
      scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [high]}]}
steps:
  - create: Pod a-dev/high
    spec: {priorityClassName: high}
    admitted: true
    usage: {any: {pods: 1}, high: {pods: 1}}
  - create: Pod a-dev/low
    spec: {priorityClassName: low}
    admitted: true
    usage: {any: {pods: 1}, not-high: {pods: 1}}
  - create: Pod a-dev/plain
    spec: {priorityClassName: ""}
    admitted: true
    usage: {none: {pods: 1}, not-high: {pods: 1}}
