story: >-
  A tenant may ask only for its pool's addresses, and no one else for those. Cluster IPs are not asked for.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29], exclude: [192.0.2.1]}
steps:
  - create: Service a-dev/web
    spec: {externalIPs: [192.0.2.1, 192.0.2.7]}
    refused: >-
      services "web" is forbidden: spec.externalIPs[0]: 192.0.2.1 is outside AddressPool edge
      (192.0.2.2-192.0.2.6); spec.externalIPs[1]: 192.0.2.7 is outside AddressPool edge (192.0.2.2-192.0.2.6)
  - create: Service lone/web
    spec: {externalIPs: [198.51.100.1, 192.0.2.2]}
    refused: >-
      services "web" is forbidden: spec.externalIPs[1]: 192.0.2.2 belongs to AddressPool edge, which does not
      select this namespace
  - {create: Service a-dev/web, spec: {clusterIP: 10.96.0.7, clusterIPs: [10.96.0.7]}, admitted: true}
  - {create: Service a-dev/headless, spec: {clusterIP: None, clusterIPs: [None]}, admitted: true, problems: []}
