story: A core kind is counted under count/, or under its bare name if it has one. An update is free.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {secrets: 1, count/configmaps: 9, count/serviceaccounts: 9}
  Secret a-dev/key: {}
steps:
  - create: Secret a-prod/key
    refused: >-
      secrets "key" is forbidden: exceeded quota: a, requested: secrets=1, used: secrets=1, limited: secrets=1
  - {update: Secret a-dev/key, metadata: {labels: {rotated: "yes"}}, admitted: true, usage: {}}
  - {create: ConfigMap a-dev/settings, admitted: true, usage: {a: {count/configmaps: 1}}}
  - {create: ServiceAccount a-dev/robot, admitted: true, usage: {a: {count/serviceaccounts: 1}}}
