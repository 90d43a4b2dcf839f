story: Any other kind is counted as count/plural.group, custom ones too. The same plural elsewhere is apart.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {count/widgets.example.com: 1, count/ingresses.networking.k8s.io: 1, services: 0}
  Widget a-dev/one: {apiVersion: example.com/v1}
steps:
  - create: Widget a-prod/two
    apiVersion: example.com/v1
    refused: >-
      widgets.example.com "two" is forbidden: exceeded quota: a, requested: count/widgets.example.com=1, used:
      count/widgets.example.com=1, limited: count/widgets.example.com=1
  - create: Ingress a-dev/web
    apiVersion: networking.k8s.io/v1
    admitted: true
    usage: {a: {count/ingresses.networking.k8s.io: 1}}
  - create: Service a-dev/function
    apiVersion: serving.example.com/v1
    spec: {ports: anything}
    admitted: true
    usage: {}
