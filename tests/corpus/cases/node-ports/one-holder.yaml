story: A port has one holder, and is free again once that is deleted.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  Service a-prod/old:
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30100}]}
steps:
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30100}]}
    refused: >-
      services "web" is forbidden: spec.ports[0].nodePort: 30100 is taken by services a-prod/old
  - delete: Service a-prod/old
    admitted: true
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30100}]}
    admitted: true
