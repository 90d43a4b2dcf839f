story: With namespaceAnnotations, a namespace must match the labels and the annotations.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, namespaceAnnotations: {owner: ops}, hard: {pods: 9}}
  Namespace a-dev:
    metadata: {labels: {tenant: a}, annotations: {owner: ops}}
  Namespace lone:
    metadata: {annotations: {owner: ops}}
steps:
  - {create: Pod a-dev/web, admitted: true, usage: {a: {pods: 1}}}
  - {create: Pod a-prod/web, admitted: true, usage: {}}
  - {create: Pod lone/web, admitted: true, usage: {}}
