story: Host ports must lie in the tenant's pool, in init containers too, and no one else may take them.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hostPorts: [9100-9101]}
steps:
  - create: Pod a-dev/agent
    spec:
      initContainers: [{name: init, ports: [{containerPort: 80, hostPort: 9103}]}]
      containers: [{name: app, ports: [{containerPort: 80}, {containerPort: 81, hostPort: 9102}]}]
    refused: >-
      pods "agent" is forbidden: spec.containers[0].ports[1].hostPort: 9102 is outside PortPool a (9100-9101);
      spec.initContainers[0].ports[0].hostPort: 9103 is outside PortPool a (9100-9101)
  - create: Pod lone/agent
    spec: {containers: [{name: app, ports: [{containerPort: 80, hostPort: 9100}]}]}
    refused: >-
      pods "agent" is forbidden: spec.containers[0].ports[0].hostPort: 9100 belongs to PortPool a, which does
      not select this namespace
  - create: Pod lone/agent
    spec: {containers: [{name: app, ports: [{containerPort: 9100, hostPort: 9102}]}]}
    admitted: true
