story: >-
  Scopes are validated as in a ResourceQuota. Opposites conflict within one list, but not across the two.
steps:
  - create: ClusterQuota a
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 1}, scopes: [Eternal]}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.scopes: unsupported scope "Eternal"
  - create: ClusterQuota a
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {pods: 1}
      scopes: [BestEffort, NotBestEffort]
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.scopes: conflicting scopes
  - create: ClusterQuota a
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {pods: 1}
      scopeSelector: {matchExpressions: [{scopeName: Terminating, operator: DoesNotExist}]}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.scopeSelector: scope Terminating: the operator must be
      Exists
  - create: ClusterQuota a
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {pods: 1}
      scopes: [Terminating]
      scopeSelector: {matchExpressions: [{scopeName: NotTerminating, operator: Exists}]}
    admitted: true
