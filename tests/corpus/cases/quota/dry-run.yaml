story: A dry run gets the real answer and takes nothing.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 1}}
steps:
  - create: Pod a-dev/trial
    dryRun: true
    admitted: true
  - create: Pod a-dev/web
    admitted: true
    usage: {a: {pods: {change: 1, total: 1, namespace: 1}}}
  - create: Pod a-dev/trial
    dryRun: true
    refused: >-
      pods "trial" is forbidden: exceeded quota: a, requested: pods=1, used: pods=1, limited: pods=1
