story: Without an annotation for groups, the users' block serves for them.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-9999/1000}
  Namespace team:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000/1000}}
steps:
  - create: Pod team/web
    spec: {securityContext: {runAsUser: 1000, fsGroup: 1999, runAsGroup: 2000}}
    refused: >-
      pods "web" is forbidden: spec.securityContext.runAsGroup: 2000 is outside the namespace's block
      1000-1999
