story: An update pays for the keys that grow, and may give others back though the count is over its limit.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {services: 0, services.loadbalancers: 0, services.nodeports: 1}
  Service a-dev/web:
    spec: {ports: [{port: 80}]}
steps:
  - update: Service a-dev/web
    spec: {type: LoadBalancer}
    refused: >-
      services "web" is forbidden: exceeded quota: a, requested: services.loadbalancers=1, used:
      services.loadbalancers=0, limited: services.loadbalancers=0
  - update: Service a-dev/web
    spec: {type: NodePort}
    admitted: true
    usage: {a: {services.nodeports: 1}}
  - update: Service a-dev/web
    spec: {type: ClusterIP}
    admitted: true
    usage: {a: {services.nodeports: {change: -1, total: 0, namespace: 0}}}
