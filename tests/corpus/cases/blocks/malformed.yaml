story: Blocks that OpenShift would misread are refused.
given:
  UIDPool main:
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000000-1999999/10000}
steps:
  - create: Namespace new
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 0/0}}
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: "0/0" is not a block
      such as 1000000/10000 or 1000000-1009999
  - create: Namespace new
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: "1000000/10,5000/10"}}
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: "1000000/10,5000/10"
      is not a block such as 1000000/10000 or 1000000-1009999
  - create: Namespace new
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: 1000009-1000005}}
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: "1000009-1000005"
      ends before it starts
  - create: Namespace new
    metadata: {labels: {uids: pooled}, annotations: {openshift.io/sa.scc.uid-range: ""}}
    refused: >-
      namespaces "new" is forbidden: metadata.annotations[openshift.io/sa.scc.uid-range]: "" is not a block
      such as 1000000/10000 or 1000000-1009999
