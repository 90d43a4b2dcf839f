story: A pool that lists no ports of one sort does not restrict that sort.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  PortPool b:
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, hostPorts: [9100]}
steps:
  - create: Pod a-dev/agent
    spec: {containers: [{name: app, ports: [{containerPort: 80, hostPort: 8080}]}]}
    admitted: true
  - create: Service b-dev/web
    spec: {type: NodePort, ports: [{name: http, port: 80, nodePort: 31000}, {name: https, port: 443}]}
    admitted: true
    fills: {spec: {ports: [{}, {nodePort: 30086}]}}
    problems: []
