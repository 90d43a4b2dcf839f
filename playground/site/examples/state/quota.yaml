# One quota over all of acme's namespaces.
apiVersion: stint.dev/v1alpha1
kind: ClusterQuota
metadata:
  name: acme
spec:
  namespaceSelector:
    matchLabels: { tenant: acme }
  hard:
    pods: 10
    requests.cpu: 4
    requests.memory: 8Gi
---
apiVersion: v1
kind: Namespace
metadata:
  name: acme-dev
  labels: { tenant: acme }
---
apiVersion: v1
kind: Namespace
metadata:
  name: acme-prod
  labels: { tenant: acme }
---
apiVersion: v1
kind: Pod
metadata:
  name: preview
  namespace: acme-dev
spec:
  containers:
    - name: preview
      image: acme/preview:1.4
      resources:
        requests:
          cpu: 500m
          memory: 1Gi
---
apiVersion: v1
kind: Pod
metadata:
  name: db
  namespace: acme-prod
spec:
  containers:
    - name: db
      image: acme/db:1.4
      resources:
        requests:
          cpu: 1
          memory: 2Gi
