story: Ports from before the pool are reported and keep working. Only a new value is held to the rules.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  Service a-dev/old:
    spec: {type: NodePort, ports: [{port: 80, nodePort: 31000}]}
  Service lone/squatter:
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30100}]}
steps:
  - update: Service lone/squatter
    metadata: {labels: {version: two}}
    admitted: true
    problems:
      - services a-dev/old has 31000, which is outside its namespace's pools
      - services lone/squatter has 30100, but the pool does not select its namespace
  - update: Service a-dev/old
    spec: {ports: [{port: 80, nodePort: 31001}]}
    refused: >-
      services "old" is forbidden: spec.ports[0].nodePort: 31001 is outside PortPool a (30100-30109)
  - update: Service a-dev/old
    spec: {ports: [{name: "", port: 80}, {name: https, port: 443}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 31000}, {nodePort: 30101}]}}
