story: A claim gets the next free address, keeps it through a replace, and holds it until it is deleted.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
steps:
  - create: AddressClaim a-dev/machine
    spec: {pool: edge}
    admitted: true
    fills: {spec: {address: 192.0.2.1}}
  - update: AddressClaim a-dev/machine
    spec: {address: null}
    admitted: true
    fills: {spec: {address: 192.0.2.1}}
  - create: Service a-prod/web
    spec: {externalIPs: [192.0.2.1]}
    refused: >-
      services "web" is forbidden: spec.externalIPs[0]: 192.0.2.1 is taken by addressclaims a-dev/machine
  - delete: AddressClaim a-dev/machine
    admitted: true
  - create: Service a-prod/web
    spec: {externalIPs: [192.0.2.1]}
    admitted: true
