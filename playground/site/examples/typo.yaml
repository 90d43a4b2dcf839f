# Kubernetes has no unit MB. Follow the error
# to its line, and correct it.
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
          cpu: 250m
          memory: 512MB
