story: An ephemeral container must run inside the block too, and may inherit the pod's user.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-9999/1000}
  Namespace team:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000/1000}}
  Pod team/web:
    spec: {securityContext: {runAsUser: 1500}}
steps:
  - update: Pod team/web
    subresource: ephemeralcontainers
    spec: {ephemeralContainers: [{name: debug, securityContext: {runAsUser: 0}}]}
    refused: >-
      pods "web" is forbidden: spec.ephemeralContainers[0].securityContext.runAsUser: 0 is outside the
      namespace's block 1000-1999
  - update: Pod team/web
    subresource: ephemeralcontainers
    spec: {ephemeralContainers: [{name: debug}]}
    admitted: true
