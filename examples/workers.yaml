# Five pods, for a tenant that has room for two more.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: workers
  namespace: acme-dev
spec:
  replicas: 5
  selector:
    matchLabels:
      app: workers
  template:
    metadata:
      labels:
        app: workers
    spec:
      containers:
        - name: worker
          image: busybox:1.37
          command: [sleep, infinity]
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
