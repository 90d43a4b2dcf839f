story: A dry run sees its own allocations and keeps none.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
steps:
  - create: Service a-dev/trial
    dryRun: true
    spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}, {nodePort: 30101}]}}
  - create: Service a-prod/web
    spec: {type: NodePort, ports: [{port: 80}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}]}}
