story: An unset user becomes the block's first. Pods in other namespaces are left alone.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace team:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1010000/10000}}
steps:
  - create: Pod team/bare
    admitted: true
    fills: {spec: {securityContext: {runAsUser: 1010000}}}
  - create: Pod team/partly
    spec:
      securityContext: {runAsNonRoot: true}
      containers: [{name: app, securityContext: {runAsUser: 1019999}}, {name: log}]
    admitted: true
    fills: {spec: {securityContext: {runAsUser: 1010000}}}
  - create: Pod lone/root
    spec: {securityContext: {runAsUser: 0}}
    admitted: true
