# The addresses that the tenant may claim.
apiVersion: stint.dev/v1alpha1
kind: AddressPool
metadata:
  name: edge
spec:
  namespaceSelector:
    matchLabels:
      tenant: acme
  cidrs: [192.0.2.0/26, "2001:db8::/64"]
  exclude: [192.0.2.1]
