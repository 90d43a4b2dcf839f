story: A pod from before the pool is reported, and can still be updated.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hostPorts: [9100]}
  Pod lone/agent:
    spec: {containers: [{name: app, ports: [{containerPort: 80, hostPort: 9100}]}]}
steps:
  - update: Pod lone/agent
    metadata: {labels: {version: two}}
    admitted: true
    problems: ["pods lone/agent has 9100, but the pool does not select its namespace"]
