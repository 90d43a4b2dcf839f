story: A Service gets a port when it needs one, keeps it between types that have one, and frees it after.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100]}
  Service a-dev/web:
    spec: {ports: [{port: 80}]}
steps:
  - update: Service a-dev/web
    spec: {type: NodePort}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}]}}
  - update: Service a-dev/web
    spec: {type: LoadBalancer, ports: [{port: 80}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}]}}
  # The stale number is still in the object when the mutating webhook sees it.
  - update: Service a-dev/web
    spec: {type: ClusterIP}
    admitted: true
  - create: Service a-prod/next
    spec: {type: NodePort, ports: [{port: 80}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}]}}
