story: A value that does not parse is refused in any namespace, since a load balancer might resolve it.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
steps:
  - create: Service lone/web
    metadata: {annotations: {kube-vip.io/loadbalancerIPs: edge.example.com}}
    spec: {type: LoadBalancer, loadBalancerIP: "0xc0000201"}
    refused: >-
      services "web" is forbidden: spec.loadBalancerIP: "0xc0000201" is not an IP address;
      metadata.annotations[kube-vip.io/loadbalancerIPs]: "edge.example.com" is not an IP address
