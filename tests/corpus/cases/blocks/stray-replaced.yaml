story: >-
  A block outside the pool may be replaced by a free one of the operator's choice, and the groups follow.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace team:
    metadata:
      labels: {uids: pooled}
      annotations:
        openshift.io/sa.scc.uid-range: 5000/1000
        openshift.io/sa.scc.supplemental-groups: 5000/1000
steps:
  - update: Namespace team
    metadata: {annotations: {openshift.io/sa.scc.uid-range: 6000/1000}}
    refused: >-
      namespaces "team" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: 6000/1000 is
      outside UIDPool main (1000000-1999999)
    problems: ["namespaces team has 5000/1000, which is outside its namespace's pools"]
  - update: Namespace team
    metadata: {annotations: {openshift.io/sa.scc.uid-range: 1500000/10000}}
    admitted: true
    fills: {metadata: {annotations: {openshift.io/sa.scc.supplemental-groups: 1500000/10000}}}
    problems: []
