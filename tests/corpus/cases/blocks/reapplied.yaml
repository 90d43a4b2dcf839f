story: Applying a namespace's manifest again, without the annotations, keeps them.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace team:
    metadata:
      labels: {uids: pooled}
      annotations:
        openshift.io/sa.scc.uid-range: 1500000/10000
        openshift.io/sa.scc.supplemental-groups: 1600000/10000
steps:
  - update: Namespace team
    metadata: {annotations: null}
    admitted: true
    fills:
      metadata:
        annotations:
          openshift.io/sa.scc.uid-range: 1500000/10000
          openshift.io/sa.scc.supplemental-groups: 1600000/10000
