story: Duplicated and malformed addresses from before the pool are reported, and keep working.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  Service a-dev/one:
    spec: {externalIPs: [192.0.2.1]}
  Service a-prod/two:
    spec: {type: LoadBalancer, loadBalancerIP: pending, externalIPs: [192.0.2.1]}
steps:
  - update: Service a-prod/two
    spec: {externalIPs: [192.0.2.2, 192.0.2.1]}
    admitted: true
    problems:
      - 'services a-prod/two: spec.loadBalancerIP: "pending" is not an IP address'
      - 192.0.2.1 is held by both services a-dev/one and services a-prod/two
