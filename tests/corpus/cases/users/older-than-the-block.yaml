story: A pod from before the block can be updated. A container added to it does not inherit its user.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-9999/1000}
  Namespace team:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000/1000}}
  Pod team/old:
    spec: {securityContext: {runAsUser: 0}, ephemeralContainers: [{name: earlier}]}
steps:
  - update: Pod team/old
    metadata: {labels: {version: two}}
    admitted: true
  - update: Pod team/old
    subresource: ephemeralcontainers
    spec: {ephemeralContainers: [{name: earlier}, {name: debug}]}
    admitted: true
    fills: {spec: {ephemeralContainers: [{}, {securityContext: {runAsUser: 1000}}]}}
