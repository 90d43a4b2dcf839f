story: On the host's network a container's port is a host port, even where an init container maps another.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hostPorts: [9100]}
steps:
  - create: Pod lone/agent
    spec:
      hostNetwork: true
      initContainers: [{name: proxy, restartPolicy: Always, ports: [{containerPort: 9100, hostPort: 8080}]}]
      containers: [{name: app, ports: [{containerPort: 9100, hostPort: 9100}]}]
    refused: >-
      pods "agent" is forbidden: spec.containers[0].ports[0].hostPort: 9100 belongs to PortPool a, which does
      not select this namespace; spec.initContainers[0].ports[0].containerPort: 9100 belongs to PortPool a,
      which does not select this namespace
