story: A claim is refused in a cluster without any AddressPool.
steps:
  - create: AddressClaim a-dev/machine
    spec: {pool: edge}
    refused: >-
      addressclaims.stint.dev "machine" is forbidden: spec.pool: there is no AddressPool named "edge"
