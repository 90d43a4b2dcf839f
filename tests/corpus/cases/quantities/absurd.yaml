story: Amounts beyond any machine neither wrap round nor take long. They cost the ceiling, 1e21.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 100E}}
steps:
  - create: Pod a-dev/web
    spec:
      containers:
        - {name: one, resources: {requests: {cpu: "1e2147483647"}}}
        - {name: two, resources: {requests: {cpu: "1e30"}}}
        - {name: three, resources: {requests: {cpu: "340282366920938463463374607431768211456"}}}
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested: requests.cpu=1e21, used: requests.cpu=0, limited:
      requests.cpu=100E
