story: A misspelled selector would select everything, so an unknown field is refused.
steps:
  - create: ClusterQuota a
    spec: {namespaceSelector: {matchLabel: {tenant: a}}, hard: {pods: 1}}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.namespaceSelector.matchLabel: unknown field `matchLabel`,
      expected `matchLabels` or `matchExpressions`
