story: A controller may report an address that lies in no pool, but not a taken one or another tenant's.
except: {check: a manifest cannot write a subresource}
given:
  AddressPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/29]}
  AddressPool b:
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, cidrs: [198.51.100.0/29]}
  Service a-prod/old:
    spec: {type: LoadBalancer}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
  Service a-dev/web:
    spec: {type: LoadBalancer, loadBalancerIP: 192.0.2.2}
steps:
  - update: Service a-dev/web
    subresource: status
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {ip: 198.51.100.1}]}}
    refused: >-
      services "web" is forbidden: status.loadBalancer.ingress[0].ip: 192.0.2.1 is taken by services
      a-prod/old; status.loadBalancer.ingress[1].ip: 198.51.100.1 belongs to AddressPool b, which does not
      select this namespace
  - update: Service a-dev/web
    subresource: status
    status: {loadBalancer: {ingress: [{ip: 192.0.2.2}, {ip: 203.0.113.9}, {hostname: lb.example.com}]}}
    admitted: true
    problems: []
  # Annotations can be changed through status, and having been reported is no licence to ask.
  - update: Service a-dev/web
    subresource: status
    metadata: {annotations: {lbipam.cilium.io/ips: 203.0.113.9}}
    refused: >-
      services "web" is forbidden: metadata.annotations[lbipam.cilium.io/ips]: 203.0.113.9 is outside
      AddressPool a (192.0.2.1-192.0.2.6)
