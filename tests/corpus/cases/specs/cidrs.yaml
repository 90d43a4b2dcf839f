story: CIDRs must start at their network address and not overlap, and exclusions must be addresses.
steps:
  - create: AddressPool edge
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      cidrs: [192.0.2.0/24, 192.0.2.64/26, 198.51.100.1/24]
      exclude: [gateway]
    refused: >-
      addresspools.stint.dev "edge" is forbidden: spec.cidrs[1]: overlaps an earlier entry; spec.cidrs[2]:
      "198.51.100.1/24" is not a CIDR that starts at its network address, such as 192.0.2.0/26;
      spec.exclude[0]: "gateway" is not an IP address
  - create: AddressPool edge
    spec: {namespaceSelector: {matchLabels: {tenant: a}}}
    refused: >-
      addresspools.stint.dev "edge" is forbidden: spec.cidrs: needs at least one CIDR
