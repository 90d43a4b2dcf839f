# The node ports and host ports that the tenant may use.
apiVersion: stint.dev/v1alpha1
kind: PortPool
metadata:
  name: acme
spec:
  namespaceSelector:
    matchLabels:
      tenant: acme
  nodePorts: ["30010-30029"]
  hostPorts: ["9100"]
