# Takes the next free address of the pool. Apply it once the pool is Ready.
apiVersion: stint.dev/v1alpha1
kind: AddressClaim
metadata:
  name: shop
  namespace: acme-prod
spec:
  pool: edge
