story: A pod that is given a deadline moves to another quota, and pays there in full.
given:
  ClusterQuota batch:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, scopes: [Terminating], hard: {pods: 1}}
  ClusterQuota lasting:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, scopes: [NotTerminating], hard: {pods: 9}}
  Pod a-dev/one: {}
  Pod a-dev/two: {}
steps:
  - update: Pod a-dev/one
    spec: {activeDeadlineSeconds: 60}
    admitted: true
    usage: {batch: {pods: 1}, lasting: {pods: {change: -1, total: 1, namespace: 1}}}
  - update: Pod a-dev/two
    spec: {activeDeadlineSeconds: 60}
    refused: >-
      pods "two" is forbidden: exceeded quota: batch, requested: pods=1, used: pods=1, limited: pods=1
