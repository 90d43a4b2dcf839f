# Each namespace gets its own 10,000 UIDs.
apiVersion: stint.dev/v1alpha1
kind: UIDPool
metadata:
  name: acme
spec:
  namespaceSelector:
    matchLabels: { tenant: acme }
  range: 1000000-1399999/10000
---
apiVersion: v1
kind: Namespace
metadata:
  name: acme-dev
  labels: { tenant: acme }
  annotations:
    openshift.io/sa.scc.uid-range: 1000000/10000
---
apiVersion: v1
kind: Namespace
metadata:
  name: acme-prod
  labels: { tenant: acme }
  annotations:
    openshift.io/sa.scc.uid-range: 1010000/10000
