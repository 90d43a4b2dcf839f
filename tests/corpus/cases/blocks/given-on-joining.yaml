story: A namespace that joins the pool gets a block that overlaps no other, however those are aligned.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace old:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1005000/10000}}
steps:
  - update: Namespace lone
    metadata: {labels: {uids: pooled}}
    admitted: true
    fills:
      metadata:
        annotations:
          openshift.io/sa.scc.uid-range: 1020000/10000
          openshift.io/sa.scc.supplemental-groups: 1020000/10000
