story: Many pods may have one host port, since the scheduler keeps them on different nodes.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hostPorts: [9100]}
  Pod a-prod/agent:
    spec: {containers: [{name: app, ports: [{containerPort: 80, hostPort: 9100}]}]}
steps:
  - create: Pod a-dev/agent
    spec: {containers: [{name: app, ports: [{containerPort: 80, hostPort: 9100}]}]}
    admitted: true
    problems: []
