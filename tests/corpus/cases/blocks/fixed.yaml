story: A sound block cannot be changed, even while leaving the pool, nor can groups be added to it.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace team:
    metadata:
      labels: {uids: pooled}
      annotations:
        openshift.io/sa.scc.uid-range: 1000000/10000
        openshift.io/sa.scc.supplemental-groups: 1000000/10000
steps:
  - update: Namespace team
    metadata: {annotations: {openshift.io/sa.scc.uid-range: 1010000/10000}}
    refused: &fixed >-
      namespaces "team" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: a namespace's
      block cannot be changed or removed while it is sound
  - update: Namespace team
    metadata: {annotations: {openshift.io/sa.scc.uid-range: auto}}
    refused: *fixed
  - update: Namespace team
    metadata: {labels: {uids: gone}, annotations: {openshift.io/sa.scc.uid-range: 1/10000}}
    refused: *fixed
  - update: Namespace team
    metadata: {annotations: {openshift.io/sa.scc.supplemental-groups: "1000000/10000,1010000/10000"}}
    refused: >-
      namespaces "team" is forbidden: metadata.annotations[openshift.io/sa.scc.supplemental-groups]: a
      namespace's block cannot be changed or removed while it is sound
