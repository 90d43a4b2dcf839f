apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stint
  {{- include "stint.namespaced" . | nindent 2 }}
spec:
  maxUnavailable: 1
  # A broken replica must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "stint.selectorLabels" . | nindent 6 }}
