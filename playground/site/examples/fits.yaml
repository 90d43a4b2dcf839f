# The tenant has 2500m of CPU left.
# Ask for more, and watch the verdict.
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
