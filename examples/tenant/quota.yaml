# One quota for all of the tenant's namespaces together.
apiVersion: stint.dev/v1alpha1
kind: ClusterQuota
metadata:
  name: acme
spec:
  namespaceSelector:
    matchLabels:
      tenant: acme
  hard:
    pods: "4"
    requests.cpu: "2"
    requests.memory: 4Gi
