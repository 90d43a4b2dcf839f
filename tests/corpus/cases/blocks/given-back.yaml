story: A namespace that has left the pool still holds its block, until its annotations are removed.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1009999/10000}
  Namespace former:
    metadata:
      labels: {uids: pooled}
      annotations:
        openshift.io/sa.scc.uid-range: 1000000/10000
        openshift.io/sa.scc.supplemental-groups: 1000000/10000
steps:
  - update: Namespace former
    metadata: {labels: {uids: gone}}
    admitted: true
    problems: ["namespaces former has 1000000/10000, but the pool does not select its namespace"]
  - update: Namespace former
    metadata: {annotations: null}
    admitted: true
    problems: []
  - create: Namespace next
    metadata: {labels: {uids: pooled}}
    admitted: true
    fills:
      metadata:
        annotations:
          openshift.io/sa.scc.uid-range: 1000000/10000
          openshift.io/sa.scc.supplemental-groups: 1000000/10000
