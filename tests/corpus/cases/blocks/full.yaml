story: >-
  A full pool refuses a new namespace, but does not stand in the way of editing one. Part of a block is none.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1014999/10000}
  Namespace first:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000000/10000}}
steps:
  - create: Namespace second
    metadata: {labels: {uids: pooled}}
    refused: >-
      namespaces "second" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: UIDPool main is
      full; widen its spec.range
  - update: Namespace lone
    metadata: {labels: {uids: pooled}}
    admitted: true
