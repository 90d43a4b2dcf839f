story: One Service of a claim's namespace may use its address, and finds it there when it is recreated.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  Service a-dev/web:
    spec: &spec {type: LoadBalancer, loadBalancerIP: 192.0.2.1}
steps:
  - create: AddressClaim a-dev/front
    spec: {pool: edge, address: 192.0.2.1}
    admitted: true
    problems: []
  - create: Service a-dev/rival
    spec: *spec
    refused: >-
      services "rival" is forbidden: spec.loadBalancerIP: 192.0.2.1 is taken by services a-dev/web
  - delete: Service a-dev/web
    admitted: true
  - create: Service a-dev/other
    metadata: {annotations: {stint.dev/address-pool: edge}}
    spec: {type: LoadBalancer}
    admitted: true
    fills: {spec: {loadBalancerIP: 192.0.2.2}}
  - create: Service a-dev/web
    spec: *spec
    admitted: true
