story: The annotations of MetalLB, kube-vip and Cilium all count, with every item of their lists.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  Service a-prod/old:
    metadata: {annotations: {lbipam.cilium.io/ips: "192.0.2.6, 192.0.2.1"}}
    spec: {type: LoadBalancer}
steps:
  - create: Service a-dev/web
    metadata:
      annotations:
        metallb.io/loadBalancerIPs: 192.0.2.2 , 192.0.2.1
        metallb.universe.tf/loadBalancerIPs: 192.0.2.1
        kube-vip.io/loadbalancerIPs: 192.0.2.1
        lbipam.cilium.io/ips: 192.0.2.1
        io.cilium/lb-ipam-ips: 192.0.2.1
    spec: {type: LoadBalancer}
    refused: >-
      services "web" is forbidden:
      metadata.annotations[metallb.io/loadBalancerIPs]: 192.0.2.1 is taken by services a-prod/old;
      metadata.annotations[metallb.universe.tf/loadBalancerIPs]: 192.0.2.1 is taken by services a-prod/old;
      metadata.annotations[kube-vip.io/loadbalancerIPs]: 192.0.2.1 is taken by services a-prod/old;
      metadata.annotations[lbipam.cilium.io/ips]: 192.0.2.1 is taken by services a-prod/old;
      metadata.annotations[io.cilium/lb-ipam-ips]: 192.0.2.1 is taken by services a-prod/old
