# Without an address, the pool picks one.
apiVersion: stint.dev/v1alpha1
kind: AddressClaim
metadata:
  name: api
  namespace: acme-prod
spec:
  pool: edge
---
# Try 192.0.2.9, which is taken.
apiVersion: stint.dev/v1alpha1
kind: AddressClaim
metadata:
  name: mail
  namespace: acme-prod
spec:
  pool: edge
  address: 192.0.2.25
---
apiVersion: stint.dev/v1alpha1
kind: AddressClaim
metadata:
  name: api-v6
  namespace: acme-prod
spec:
  pool: edge-v6
