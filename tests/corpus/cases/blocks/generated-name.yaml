story: A namespace gets its block before the API server has generated its name.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
steps:
  - create: Namespace ci-x7k2p
    metadata: {generateName: ci-, labels: {uids: pooled}}
    admitted: true
    fills:
      metadata:
        annotations:
          openshift.io/sa.scc.uid-range: 1000000/10000
          openshift.io/sa.scc.supplemental-groups: 1000000/10000
