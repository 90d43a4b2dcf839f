story: A block that shares even one ID with another namespace's is refused, for groups too.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace old:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000000/10000}}
steps:
  - create: Namespace new
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1009999/10000}}
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: 1009999/10000 is
      taken by namespaces old
  - create: Namespace new
    metadata:
      labels: {uids: pooled}
      annotations:
        openshift.io/sa.scc.uid-range: 1010000/10000
        openshift.io/sa.scc.supplemental-groups: 1010000/10000,1000000/10000
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.supplemental-groups]:
      1000000/10000 is taken by namespaces old
