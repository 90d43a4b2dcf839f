{{/*
A cluster has one stint, so objects are named `stint` whatever the release is called.
*/}}

{{- define "stint.selectorLabels" -}}
app.kubernetes.io/name: stint
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "stint.labels" -}}
{{ include "stint.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of a namespaced object, apart from its name. */}}
{{- define "stint.namespaced" -}}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "stint.labels" . | nindent 2 }}
{{- end }}

{{- define "stint.image" -}}
{{- if .Values.image.digest -}}
{{ .Values.image.repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end }}

{{/* The name that the API server expects in the certificate. */}}
{{- define "stint.host" -}}
stint.{{ .Release.Namespace }}.svc
{{- end }}
