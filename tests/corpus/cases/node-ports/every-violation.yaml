story: One refusal lists what is wrong with the ports, the addresses and the quota.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {services.loadbalancers: 0}}
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100]}
  AddressPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
steps:
  - create: Service a-dev/web
    spec: {type: LoadBalancer, loadBalancerIP: 198.51.100.1, ports: [{port: 80, nodePort: 31000}]}
    refused: >-
      services "web" is forbidden: spec.ports[0].nodePort: 31000 is outside PortPool a (30100);
      spec.loadBalancerIP: 198.51.100.1 is outside AddressPool a (192.0.2.1-192.0.2.6); exceeded quota: a,
      requested: services.loadbalancers=1, used: services.loadbalancers=0, limited: services.loadbalancers=0
