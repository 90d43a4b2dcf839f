story: Each entry is rounded up to a thousandth before anything is added.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 1}}
steps:
  - create: Pod a-dev/web
    spec:
      containers:
        - {name: one, resources: {requests: {cpu: 100u}}}
        - {name: two, resources: {requests: {cpu: 100u}}}
        - {name: three, resources: {requests: {cpu: "1e-2147483648"}}}
    admitted: true
    usage: {a: {requests.cpu: 3m}}
