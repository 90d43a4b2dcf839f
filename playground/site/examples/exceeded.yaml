# Either pod fits alone. Their namespaces
# share one quota, so the second does not.
apiVersion: v1
kind: Pod
metadata:
  name: api
  namespace: acme-prod
spec:
  containers:
    - name: api
      image: acme/api:1.4
      resources:
        requests:
          cpu: 1500m
          memory: 2Gi
---
apiVersion: v1
kind: Pod
metadata:
  name: build
  namespace: acme-dev
spec:
  containers:
    - name: build
      image: acme/build:1.4
      resources:
        requests:
          cpu: 2
          memory: 1Gi
