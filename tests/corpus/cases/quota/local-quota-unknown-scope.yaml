story: A ResourceQuota with a scope from a later Kubernetes is left to the API server, and hides no other.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 9}}
  ResourceQuota a-dev/first:
    spec: {hard: {pods: 0}, scopes: [Future]}
    status: {hard: {pods: 0}, used: {pods: 0}}
  ResourceQuota a-dev/second:
    spec: {hard: {pods: 0}}
    status: {hard: {pods: 0}, used: {pods: 0}}
steps:
  - create: Pod a-dev/web
    refused: >-
      pods "web" is forbidden: exceeded quota: second, requested: pods=1, used: pods=0, limited: pods=0
