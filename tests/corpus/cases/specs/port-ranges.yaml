story: Port ranges must ascend, be ports, and not overlap. A spec is refused even if it only warns.
steps:
  - create: PortPool a
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      nodePorts: [30119-30100, 30200-30209, 30209]
      hostPorts: [0]
      enforcement: Warn
    refused: >-
      portpools.stint.dev "a" is forbidden: spec.nodePorts[0]: "30119-30100" ends before it starts;
      spec.nodePorts[2]: overlaps an earlier entry; spec.hostPorts[0]: "0" is not a port from 1 to 65535 or a
      range such as 30100-30119
