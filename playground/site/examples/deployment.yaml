# A workload costs what its pods will.
# Try 5 replicas, and then 6.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: acme-prod
spec:
  replicas: 4
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: acme/web:1.4
          resources:
            # These set the requests too.
            limits:
              cpu: 500m
              memory: 768Mi
