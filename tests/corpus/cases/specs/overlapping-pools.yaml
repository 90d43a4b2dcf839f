story: Two pools cannot share a value. A pool may overlap its own earlier self.
except: {kubewarden: rules in the settings are not compared with objects in the cluster}
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109], hostPorts: [9100]}
  UIDPool a:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  AddressPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/24]}
steps:
  - create: PortPool b
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, nodePorts: [30109-30119], hostPorts: [9000-9199]}
    refused: >-
      portpools.stint.dev "b" is forbidden: spec.nodePorts: overlaps PortPool a; spec.hostPorts: overlaps
      PortPool a
  - create: UIDPool b
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, range: 1990000-2999999/1000}
    refused: >-
      uidpools.stint.dev "b" is forbidden: spec.range: overlaps UIDPool a
  - create: AddressPool b
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, cidrs: [192.0.2.128/25]}
    refused: >-
      addresspools.stint.dev "b" is forbidden: spec.cidrs: overlaps AddressPool a
  - update: PortPool a
    spec: {nodePorts: [30100-30119]}
    admitted: true
