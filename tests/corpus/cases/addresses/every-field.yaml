story: An address has one holder, whichever field asks for it.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  Service a-prod/old:
    spec: {externalIPs: [192.0.2.1]}
steps:
  - create: Service a-dev/web
    spec:
      type: LoadBalancer
      loadBalancerIP: 192.0.2.1
      externalIPs: [192.0.2.2, 192.0.2.1]
      clusterIP: 192.0.2.1
    refused: >-
      services "web" is forbidden: spec.loadBalancerIP: 192.0.2.1 is taken by services a-prod/old;
      spec.externalIPs[1]: 192.0.2.1 is taken by services a-prod/old; spec.clusterIP: 192.0.2.1 is taken by
      services a-prod/old
