# The addresses that acme may claim.
apiVersion: stint.dev/v1alpha1
kind: AddressPool
metadata:
  name: edge
spec:
  namespaceSelector:
    matchLabels: { tenant: acme }
  cidrs: [192.0.2.0/26]
  exclude: [192.0.2.1, 192.0.2.62]
---
# A huge pool costs no more than a small one.
apiVersion: stint.dev/v1alpha1
kind: AddressPool
metadata:
  name: edge-v6
spec:
  namespaceSelector:
    matchLabels: { tenant: acme }
  cidrs: ["2001:db8::/64"]
---
apiVersion: v1
kind: Namespace
metadata:
  name: acme-prod
  labels: { tenant: acme }
---
apiVersion: stint.dev/v1alpha1
kind: AddressClaim
metadata:
  name: web
  namespace: acme-prod
spec:
  pool: edge
  address: 192.0.2.9
