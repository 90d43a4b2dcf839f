story: A full pool says which field to widen. A write refused for its second port leaves its first free.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100]}
steps:
  - create: Service a-dev/two
    spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443}]}
    refused: >-
      services "two" is forbidden: spec.ports[1].nodePort: PortPool a is full; widen its spec.nodePorts
  - create: Service a-prod/one
    spec: {type: NodePort, ports: [{port: 80}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}]}}
