# Without a nodePort, the pool picks one.
apiVersion: v1
kind: Service
metadata:
  name: api
  namespace: acme-prod
spec:
  type: NodePort
  ports:
    - port: 443
---
# Try 30110, which is taken, or 31000,
# which is outside the pool.
apiVersion: v1
kind: Service
metadata:
  name: preview
  namespace: acme-dev
spec:
  type: NodePort
  ports:
    - port: 80
      nodePort: 30125
