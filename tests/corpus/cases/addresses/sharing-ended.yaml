story: A Service cannot drop its sharing key while another has its address.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  Service a-dev/tcp: &shared
    metadata: {annotations: {lbipam.cilium.io/sharing-key: dns}}
    spec: {type: LoadBalancer, loadBalancerIP: 192.0.2.1}
  Service a-dev/udp: *shared
steps:
  - update: Service a-dev/udp
    metadata: {annotations: {lbipam.cilium.io/sharing-key: ""}}
    refused: >-
      services "udp" is forbidden: spec.loadBalancerIP: 192.0.2.1 is taken by services a-dev/tcp
  - update: Service a-dev/udp
    metadata: {annotations: {lbipam.cilium.io/sharing-key: ""}}
    spec: {loadBalancerIP: 192.0.2.2}
    admitted: true
    problems: []
