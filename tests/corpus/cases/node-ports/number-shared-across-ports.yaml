story: >-
  An update may give one number to TCP on one port and UDP on another. A new entry cannot have it too, since
  the API server would refuse the duplicate.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  Service a-dev/game:
    spec: {type: NodePort, ports: [{name: web, port: 443, nodePort: 30100}]}
steps:
  - update: Service a-dev/game
    spec:
      ports:
        - {name: web, port: 443, nodePort: 30100}
        - {name: play, port: 7777, protocol: UDP, nodePort: 30100}
        - {name: quic, port: 443, protocol: UDP}
    admitted: true
    fills: {spec: {ports: [{}, {}, {nodePort: 30101}]}}
