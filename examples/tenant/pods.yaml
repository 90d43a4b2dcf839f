# Between them, these take 1500m of the tenant's 2 CPUs.
apiVersion: v1
kind: Pod
metadata:
  name: api
  namespace: acme-dev
spec:
  containers:
    - name: api
      image: nginxinc/nginx-unprivileged:1.28
      resources:
        requests:
          cpu: 500m
          memory: 512Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: shop
  namespace: acme-prod
spec:
  containers:
    - name: shop
      image: nginxinc/nginx-unprivileged:1.28
      resources:
        requests:
          cpu: "1"
          memory: 1Gi
