story: A duplicated block is reported and keeps working. Setting it to auto gives a new one, groups included.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace one: &copy
    metadata:
      labels: {uids: pooled}
      annotations:
        openshift.io/sa.scc.uid-range: 1000000/10000
        openshift.io/sa.scc.supplemental-groups: 1000000/10000
  Namespace two: *copy
steps:
  - update: Namespace two
    metadata: {labels: {version: two}}
    admitted: true
    problems: [1000000/10000 is held by both namespaces one and namespaces two]
  - update: Namespace two
    metadata: {annotations: {openshift.io/sa.scc.uid-range: auto}}
    admitted: true
    fills:
      metadata:
        annotations:
          openshift.io/sa.scc.uid-range: 1010000/10000
          openshift.io/sa.scc.supplemental-groups: 1010000/10000
    problems: []
