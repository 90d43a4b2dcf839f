story: A block that contains root admits no pod, and doing what the refusal says puts that right.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-9999/1000}
  Namespace team:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 0/1000}}
steps:
  - create: Pod team/web
    refused: >-
      pods "web" is forbidden: namespace team has no usable UID block: "0/1000" contains 0, which is root; set
      its annotation openshift.io/sa.scc.uid-range to "auto"
    problems:
      - >-
        namespaces team: metadata.annotations[openshift.io/sa.scc.uid-range]: "0/1000" contains 0, which is
        root
  - update: Namespace team
    metadata: {annotations: {openshift.io/sa.scc.uid-range: auto}}
    admitted: true
    fills:
      metadata:
        annotations:
          openshift.io/sa.scc.uid-range: 1000/1000
          openshift.io/sa.scc.supplemental-groups: 1000/1000
  - create: Pod team/web
    admitted: true
    fills: {spec: {securityContext: {runAsUser: 1000}}}
