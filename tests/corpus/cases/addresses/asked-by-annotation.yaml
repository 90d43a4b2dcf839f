story: A Service that asks by annotation gets no loadBalancerIP, since MetalLB refuses one that has both.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
steps:
  - create: Service a-dev/web
    metadata: {annotations: {stint.dev/address-pool: edge, metallb.io/loadBalancerIPs: 192.0.2.4}}
    spec: {type: LoadBalancer}
    admitted: true
