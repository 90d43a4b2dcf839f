story: A replace that omits a port keeps it, by the entry's name. A renamed entry gets a new one.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  Service a-dev/web:
    spec:
      type: NodePort
      ports: [{name: http, port: 80, nodePort: 30105}, {name: https, port: 443, nodePort: 30106}]
steps:
  - update: Service a-dev/web
    spec: {ports: [{name: tls, port: 443}, {name: http, port: 8080}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}, {nodePort: 30105}]}}
