story: >-
  The Node that a claim was made for is no duplicate, and then not even the claim's namespace may use it.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  AddressClaim a-dev/machine:
    spec: {pool: edge, address: 192.0.2.1}
  Node worker:
    status: {addresses: [{type: InternalIP, address: 192.0.2.1}]}
steps:
  - create: Service a-dev/web
    spec: {externalIPs: [192.0.2.1]}
    refused: >-
      services "web" is forbidden: spec.externalIPs[0]: 192.0.2.1 is taken by nodes worker
    problems: []
