story: Services share an address only within one namespace, and with one load balancer's same key.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  Service a-dev/tcp:
    metadata: {annotations: {metallb.io/allow-shared-ip: dns}}
    spec: &spec {type: LoadBalancer, loadBalancerIP: 192.0.2.1}
steps:
  - create: Service a-prod/udp
    metadata: {annotations: {metallb.io/allow-shared-ip: dns}}
    spec: *spec
    refused: &taken >-
      services "udp" is forbidden: spec.loadBalancerIP: 192.0.2.1 is taken by services a-dev/tcp
  - create: Service a-dev/udp
    metadata: {annotations: {metallb.io/allow-shared-ip: mail}}
    spec: *spec
    refused: *taken
  - create: Service a-dev/udp
    metadata: {annotations: {lbipam.cilium.io/sharing-key: dns}}
    spec: *spec
    refused: *taken
  - create: Service a-dev/udp
    metadata: {annotations: {metallb.universe.tf/allow-shared-ip: dns}}
    spec: *spec
    admitted: true
    problems: []
