story: A namespace that the pool does not select may have any block but one of the pool's.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
steps:
  - update: Namespace lone
    metadata: {annotations: {openshift.io/sa.scc.uid-range: 999999/2}}
    refused: >-
      namespaces "lone" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: 999999/2 belongs to
      UIDPool main, which does not select this namespace
  - update: Namespace lone
    metadata: {annotations: {openshift.io/sa.scc.uid-range: 5000/1000}}
    admitted: true
