story: A UID range needs a block size, and must leave out root and what Kubernetes does not accept.
steps:
  - create: UIDPool main
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 0-99999/1000}
    refused: >-
      uidpools.stint.dev "main" is forbidden: spec.range: "0-99999" contains 0, which is root
  - create: UIDPool main
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 2000000000-2147483648/1000}
    refused: >-
      uidpools.stint.dev "main" is forbidden: spec.range: "2000000000-2147483648" goes past 2147483647, the
      highest ID that Kubernetes accepts
  - create: UIDPool main
    spec: {namespaceSelector: {matchLabels: {uids: pooled}}, range: 1000-1999/0}
    refused: >-
      uidpools.stint.dev "main" is forbidden: spec.range: "1000-1999/0" is not a range with a block size that
      fits in it, such as 1000000-1999999/10000
