story: The search for a free port moves forward, so one that was released comes round as late as possible.
except:
  check: each run starts its search from the beginning
  kubewarden: an engine keeps nothing between reviews
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30101]}
steps:
  - create: Service a-dev/first
    spec: {type: NodePort, ports: [{port: 80}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}]}}
  - delete: Service a-dev/first
    admitted: true
  - create: Service a-dev/second
    spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30101}, {nodePort: 30100}]}}
