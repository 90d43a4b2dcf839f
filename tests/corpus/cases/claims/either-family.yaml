story: A claim takes an IPv6 address once the pool's IPv4 ones are gone. A /32 has its one address.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.9/32, "2001:db8::/64"]}
steps:
  - {create: AddressClaim a-dev/one, spec: {pool: edge}, admitted: true, fills: {spec: {address: 192.0.2.9}}}
  - {create: AddressClaim a-dev/two, spec: {pool: edge}, admitted: true, fills: {spec: {address: "2001:db8::1"}}}
