# The cluster before a release of the shop: one tenant with two namespaces, its quota and node
# ports, and the version of `web` that is running.
#
#     stint check --state examples/shop/state.yaml -f examples/shop/app.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: shop-prod
  labels: {tenant: shop}
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop-jobs
  labels: {tenant: shop}
---
apiVersion: stint.dev/v1alpha1
kind: ClusterQuota
metadata:
  name: shop
spec:
  namespaceSelector:
    matchLabels: {tenant: shop}
  hard:
    pods: 20
    requests.cpu: 6
    requests.memory: 12Gi
    limits.memory: 16Gi
    requests.storage: 100Gi
    fast.storageclass.storage.k8s.io/requests.storage: 50Gi
    services.nodeports: 4
    count/replicasets.apps: 10
---
apiVersion: stint.dev/v1alpha1
kind: PortPool
metadata:
  name: shop
spec:
  namespaceSelector:
    matchLabels: {tenant: shop}
  nodePorts: ["30100-30109"]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: disk.example.com
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: fast
provisioner: disk.example.com
---
apiVersion: v1
kind: LimitRange
metadata:
  name: defaults
  namespace: shop-jobs
spec:
  limits:
    - type: Container
      defaultRequest: {cpu: 100m, memory: 128Mi}
      default: {memory: 256Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop-prod
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: example.com/shop/web:1.4
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 512Mi}
