story: Annotations can be changed through status and finalize, so those are checked too.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
  Namespace team:
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000000/10000}}
steps:
  - update: Namespace team
    subresource: status
    metadata: {annotations: {openshift.io/sa.scc.uid-range: 1010000/10000}}
    refused: &fixed >-
      namespaces "team" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: a namespace's
      block cannot be changed or removed while it is sound
  - update: Namespace team
    subresource: finalize
    metadata: {annotations: {openshift.io/sa.scc.uid-range: 0/10000}}
    refused: *fixed
  - update: Namespace team
    subresource: finalize
    spec: {finalizers: []}
    admitted: true
