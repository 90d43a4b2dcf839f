# A tenant is the namespaces that share a label.
apiVersion: v1
kind: Namespace
metadata:
  name: acme-dev
  labels:
    tenant: acme
---
apiVersion: v1
kind: Namespace
metadata:
  name: acme-prod
  labels:
    tenant: acme
