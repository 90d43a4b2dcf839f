story: A Node's addresses and its reserved-ip label count as taken.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  Node worker:
    metadata: {labels: {cluster-autoscaler/reserved-ip: 192.0.2.2}}
    status: {addresses: [{type: Hostname, address: worker}, {type: InternalIP, address: 192.0.2.1}]}
steps:
  - create: Service a-dev/web
    spec: {externalIPs: [192.0.2.2]}
    refused: >-
      services "web" is forbidden: spec.externalIPs[0]: 192.0.2.2 is taken by nodes worker
  - create: Service a-dev/web
    metadata: {annotations: {stint.dev/address-pool: edge}}
    spec: {type: LoadBalancer}
    admitted: true
    fills: {spec: {loadBalancerIP: 192.0.2.3}}
    problems: []
