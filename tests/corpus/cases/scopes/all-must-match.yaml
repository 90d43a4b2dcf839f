story: The scopes and the scopeSelector must all match.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {pods: 0}
      scopes: [Terminating]
      scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
steps:
  - {create: Pod a-dev/job, spec: {activeDeadlineSeconds: 60}, admitted: true}
  - {create: Pod a-dev/urgent, spec: {priorityClassName: high}, admitted: true}
  - create: Pod a-dev/both
    spec: {activeDeadlineSeconds: 60, priorityClassName: high}
    refused: >-
      pods "both" is forbidden: exceeded quota: a, requested: pods=1, used: pods=0, limited: pods=0
