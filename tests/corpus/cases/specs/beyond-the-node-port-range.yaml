story: Node ports that the API server would not accept earn a warning, since its range may be about to grow.
steps:
  - create: PortPool a
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [32760-32770]}
    admitted: true
    warnings:
      - >-
        spec.nodePorts: reaches outside the node port range 30000-32767; the API server refuses such ports
