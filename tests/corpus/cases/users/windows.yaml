story: A Windows pod is given no user ID, which the API server would refuse.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-9999/1000}
  Namespace team:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000/1000}}
steps:
  - create: Pod team/web
    spec: {os: {name: windows}}
    admitted: true
