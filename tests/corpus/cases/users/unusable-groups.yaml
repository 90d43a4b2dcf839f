story: Where only the groups are unusable, the refusal names an edit that leaves the sound users alone.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-9999/1000}
  Namespace team:
    metadata:
      labels: {uids: pooled}
      annotations: {openshift.io/sa.scc.uid-range: 2000/1000, openshift.io/sa.scc.supplemental-groups: 0/1000}
steps:
  - create: Pod team/web
    refused: >-
      pods "web" is forbidden: namespace team has no usable UID block: "0/1000" contains 0, which is root; set
      its annotation openshift.io/sa.scc.supplemental-groups to "2000/1000"
  - update: Namespace team
    metadata: {annotations: {openshift.io/sa.scc.supplemental-groups: 2000/1000}}
    admitted: true
  - create: Pod team/web
    admitted: true
    fills: {spec: {securityContext: {runAsUser: 2000}}}
