story: A relabelled namespace takes its usage along, even into a quota that it does not fit.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 1}}
  ClusterQuota b:
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, hard: {pods: 2}}
  Pod b-dev/one: {}
  Pod b-dev/two: {}
  Namespace b-prod:
    metadata: {labels: {tenant: b}}
steps:
  - update: Namespace b-dev
    metadata: {labels: {tenant: a}}
    admitted: true
  - create: Pod a-dev/web
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested: pods=1, used: pods=2, limited: pods=1
  - create: Pod b-prod/web
    admitted: true
    usage: {b: {pods: {change: 1, total: 1, namespace: 1}}}
