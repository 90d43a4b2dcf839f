story: Each selected namespace gets a block of its own, for users and for groups. Others get none.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
steps:
  - create: Namespace one
    metadata: {labels: {uids: pooled}}
    admitted: true
    fills:
      metadata:
        annotations:
          openshift.io/sa.scc.uid-range: 1000000/10000
          openshift.io/sa.scc.supplemental-groups: 1000000/10000
  - create: Namespace two
    metadata: {labels: {uids: pooled}, annotations: {owner: a}}
    admitted: true
    fills:
      metadata:
        annotations:
          openshift.io/sa.scc.uid-range: 1010000/10000
          openshift.io/sa.scc.supplemental-groups: 1010000/10000
  - create: Namespace three
    admitted: true
