{{- if not .Values.priorityClassName -}}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: stint
  labels:
    {{- include "stint.labels" . | nindent 4 }}
description: For stint alone. No tenant's pod can be created while it is down.
# The highest value outside the system classes.
value: 1000000000
{{- end }}
