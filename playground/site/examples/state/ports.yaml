# The node ports that acme may use.
apiVersion: stint.dev/v1alpha1
kind: PortPool
metadata:
  name: acme
spec:
  namespaceSelector:
    matchLabels: { tenant: acme }
  nodePorts: ["30100-30139"]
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
kind: Service
metadata:
  name: web
  namespace: acme-prod
spec:
  type: NodePort
  ports:
    - port: 80
      nodePort: 30100
---
apiVersion: v1
kind: Service
metadata:
  name: mqtt
  namespace: acme-prod
spec:
  type: NodePort
  ports:
    - port: 1883
      nodePort: 30110
