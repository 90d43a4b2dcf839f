story: An address is the same with leading zeros, mapped into IPv6, in upper case or uncompressed.
given:
  AddressPool edge:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, cidrs: [192.0.2.0/28, "2001:db8::/64"]}
  Service a-prod/old:
    spec: {externalIPs: [192.0.2.10, "2001:db8::a"]}
steps:
  - create: Service a-dev/web
    spec:
      externalIPs: [192.000.002.010, "::ffff:192.0.2.10", "::FFFF:c000:20a", "2001:0DB8:0:0:0:0:0:000A"]
    refused: >-
      services "web" is forbidden:
      spec.externalIPs[0]: 192.0.2.10 is taken by services a-prod/old;
      spec.externalIPs[1]: 192.0.2.10 is taken by services a-prod/old;
      spec.externalIPs[2]: 192.0.2.10 is taken by services a-prod/old;
      spec.externalIPs[3]: 2001:db8::a is taken by services a-prod/old
