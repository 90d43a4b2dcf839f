story: Quantities are compared by value, however they are spelled. Missing digits and null are zero.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 2k}}
steps:
  - create: Pod a-dev/web
    spec:
      containers:
        - {name: signed, resources: {requests: {cpu: "+1"}}}
        - {name: padded, resources: {requests: {cpu: "1.500"}}}
        - {name: exponent, resources: {requests: {cpu: "1E3"}}}
        - {name: no-whole, resources: {requests: {cpu: ".5"}}}
        - {name: no-fraction, resources: {requests: {cpu: " 2. "}}}
        - {name: no-digits, resources: {requests: {cpu: m}}}
        - {name: nothing, resources: {requests: {cpu: null}}}
    admitted: true
    usage: {a: {requests.cpu: 1005}}
