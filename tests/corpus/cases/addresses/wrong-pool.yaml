story: The pool that a Service names must exist and select its namespace.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
steps:
  - create: Service a-dev/web
    metadata: {annotations: {stint.dev/address-pool: egde}}
    spec: {type: LoadBalancer}
    refused: >-
      services "web" is forbidden: metadata.annotations[stint.dev/address-pool]: there is no AddressPool named
      "egde"
  - create: Service b-dev/web
    metadata: {annotations: {stint.dev/address-pool: edge}}
    spec: {type: LoadBalancer}
    refused: >-
      services "web" is forbidden: metadata.annotations[stint.dev/address-pool]: AddressPool edge does not
      select this namespace
