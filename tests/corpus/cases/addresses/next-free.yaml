story: A Service that names a pool gets its next address that is not the network's, excluded or taken.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29], exclude: [192.0.2.1]}
  Service a-prod/old:
    spec: {type: LoadBalancer, loadBalancerIP: 192.0.2.2}
steps:
  - create: Service a-dev/web
    metadata: {annotations: {stint.dev/address-pool: edge}}
    spec: {type: LoadBalancer}
    admitted: true
    fills: {spec: {loadBalancerIP: 192.0.2.3}}
