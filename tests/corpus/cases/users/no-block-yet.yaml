story: A selected namespace admits no pod until it has a block. Here the pool has none left to give.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-1999/1000}
  Namespace first:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000/1000}}
  Namespace team:
    metadata: {labels: {uids: pooled}}
steps:
  - create: Pod team/web
    spec: {securityContext: {runAsUser: 1000}}
    refused: >-
      pods "web" is forbidden: namespace team has no UID block yet; see the status of its UIDPool
