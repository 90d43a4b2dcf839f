story: A replace that omits the address keeps it. Naming another pool draws from that one.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  AddressPool inner:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [198.51.100.0/29]}
  Service a-dev/web:
    metadata: {annotations: {stint.dev/address-pool: edge}}
    spec: {type: LoadBalancer, loadBalancerIP: 192.0.2.5}
steps:
  - update: Service a-dev/web
    spec: {loadBalancerIP: null}
    admitted: true
    fills: {spec: {loadBalancerIP: 192.0.2.5}}
  - update: Service a-dev/web
    metadata: {annotations: {stint.dev/address-pool: inner}}
    spec: {loadBalancerIP: null}
    admitted: true
    fills: {spec: {loadBalancerIP: 198.51.100.1}}
