story: A pool never hands out its broadcast address. When it is full, it says which field to widen.
given:
  AddressPool edge:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      cidrs: [192.0.2.0/29]
      exclude: [192.0.2.1-192.0.2.3, 192.0.2.4/31]
steps:
  - create: Service a-dev/one
    metadata: {annotations: {stint.dev/address-pool: edge}}
    spec: {type: LoadBalancer}
    admitted: true
    fills: {spec: {loadBalancerIP: 192.0.2.6}}
  - create: Service a-dev/two
    metadata: {annotations: {stint.dev/address-pool: edge}}
    spec: {type: LoadBalancer}
    refused: >-
      services "two" is forbidden: spec.loadBalancerIP: AddressPool edge is full; widen its spec.cidrs
