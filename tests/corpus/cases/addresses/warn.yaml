story: A pool that only warns admits a second holder, and reports it.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29], enforcement: Warn}
  Service a-dev/old:
    spec: {externalIPs: [192.0.2.1]}
steps:
  - create: Service a-prod/web
    spec: {externalIPs: [192.0.2.1]}
    admitted: true
    warnings: ["spec.externalIPs[0]: 192.0.2.1 is taken by services a-dev/old"]
    problems: [192.0.2.1 is held by both services a-dev/old and services a-prod/web]
