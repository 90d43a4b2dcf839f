apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stint-view
  labels:
    {{- include "stint.labels" . | nindent 4 }}
    {{- if .Values.rbac.aggregateToUserRoles }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  - apiGroups: [stint.dev]
    resources: [allowances, addressclaims]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stint-edit
  labels:
    {{- include "stint.labels" . | nindent 4 }}
    {{- if .Values.rbac.aggregateToUserRoles }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    {{- end }}
rules:
  - apiGroups: [stint.dev]
    resources: [addressclaims]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
