story: Every user field must lie in the block, even one that all containers override.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace team:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1010000/10000}}
steps:
  - create: Pod team/web
    spec:
      securityContext: {runAsUser: 1009999}
      initContainers: [{name: init, securityContext: {runAsUser: 0}}]
      containers: [{name: app, securityContext: {runAsUser: 1020000}}]
    refused: >-
      pods "web" is forbidden: spec.securityContext.runAsUser: 1009999 is outside the namespace's block
      1010000-1019999; spec.containers[0].securityContext.runAsUser: 1020000 is outside the namespace's block
      1010000-1019999; spec.initContainers[0].securityContext.runAsUser: 0 is outside the namespace's block
      1010000-1019999
  # Cut to 32 bits, this would be the block's first ID.
  - create: Pod team/web
    spec: {securityContext: {runAsUser: 4295977296}}
    refused: >-
      pods "web" is forbidden: spec.securityContext.runAsUser: 4295977296 is outside the namespace's block
      1010000-1019999
