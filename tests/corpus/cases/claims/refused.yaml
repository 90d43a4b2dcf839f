story: A claim's address must be free and lie in the pool that it names, which must be its namespace's.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  AddressPool inner:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [198.51.100.0/29]}
  AddressClaim a-dev/old:
    spec: {pool: edge, address: 192.0.2.1}
steps:
  - create: AddressClaim a-dev/new
    spec: {pool: edge, address: 192.0.2.1}
    refused: >-
      addressclaims.stint.dev "new" is forbidden: spec.address: 192.0.2.1 is taken by addressclaims a-dev/old
  - update: AddressClaim a-dev/old
    spec: {pool: inner}
    refused: >-
      addressclaims.stint.dev "old" is forbidden: spec.address: 192.0.2.1 is outside AddressPool inner
      (198.51.100.1-198.51.100.6)
  - create: AddressClaim b-dev/new
    spec: {pool: edge}
    refused: >-
      addressclaims.stint.dev "new" is forbidden: spec.pool: AddressPool edge does not select this namespace
