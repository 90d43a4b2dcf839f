# A new namespace gets the next free block.
apiVersion: v1
kind: Namespace
metadata:
  name: acme-ci
  labels: { tenant: acme }
---
# Its pods run inside that block. Try adding
# securityContext: {runAsUser: 1000000}
apiVersion: v1
kind: Pod
metadata:
  name: runner
  namespace: acme-ci
spec:
  containers:
    - name: runner
      image: acme/runner:1.4
