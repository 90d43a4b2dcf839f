story: A namespace restored with a free block of the pool keeps it, in either notation.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
steps:
  - create: Namespace one
    metadata:
      labels: {uids: pooled}
      annotations:
        openshift.io/sa.scc.uid-range: 1500000/10000
        openshift.io/sa.scc.supplemental-groups: 1500000/10000,1600000/10000
    admitted: true
  - create: Namespace two
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1990000-1999999}}
    admitted: true
    fills: {metadata: {annotations: {openshift.io/sa.scc.supplemental-groups: 1990000-1999999}}}
    problems: []
