# Each of the tenant's namespaces gets its own block of 10,000 UIDs.
apiVersion: stint.dev/v1alpha1
kind: UIDPool
metadata:
  name: acme
spec:
  namespaceSelector:
    matchLabels:
      tenant: acme
  range: 1000000-1999999/10000
