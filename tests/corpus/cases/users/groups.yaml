story: Groups must lie in the group blocks, not the users'. Group 0 is allowed as runAsGroup alone.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-9999/1000}
  Namespace team:
    metadata:
      labels: {uids: pooled}
      annotations:
        openshift.io/sa.scc.uid-range: 1000/1000
        openshift.io/sa.scc.supplemental-groups: "2000/1000,5000/1000"
steps:
  - create: Pod team/web
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 0, fsGroup: 2500, supplementalGroups: [2000, 5999]}
      containers: [{name: app, securityContext: {runAsGroup: 5000}}]
    admitted: true
  - create: Pod team/other
    spec:
      securityContext: {runAsUser: 1000, fsGroup: 0, supplementalGroups: [2000, 0]}
      containers: [{name: app, securityContext: {runAsGroup: 1000}}]
    refused: >-
      pods "other" is forbidden: spec.securityContext.fsGroup: 0 is outside the namespace's block
      2000-2999,5000-5999; spec.securityContext.supplementalGroups[1]: 0 is outside the namespace's block
      2000-2999,5000-5999; spec.containers[0].securityContext.runAsGroup: 1000 is outside the namespace's
      block 2000-2999,5000-5999
