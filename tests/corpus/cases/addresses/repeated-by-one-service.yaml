story: One Service may repeat its address, as kube-vip makes it do.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  Service a-dev/web:
    spec: {type: LoadBalancer, loadBalancerIP: 192.0.2.1}
steps:
  - update: Service a-dev/web
    metadata: {annotations: {kube-vip.io/loadbalancerIPs: 192.0.2.1}}
    spec: {externalIPs: [192.0.2.2, 192.0.2.2]}
    admitted: true
    problems: []
