story: A block must leave out root, lie wholly in the pool, and be no larger than the pool's blocks.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
steps:
  - create: Namespace new
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 0/10000}}
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: "0/10000" contains
      0, which is root
  - create: Namespace new
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1990001/10000}}
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: 1990001/10000 is
      outside UIDPool main (1000000-1999999)
  - create: Namespace new
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000000-1999999}}
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: 1000000/1000000 is
      larger than the blocks of UIDPool main, which have 10000 IDs
