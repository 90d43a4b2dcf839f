{{- if .Values.tls.certManager.enabled -}}
{{- $issuer := .Values.tls.certManager.issuerRef -}}
{{- $names := list (include "stint.host" .) -}}
{{- $addresses := list -}}
{{- range .Values.tls.extraNames -}}
  {{- if regexMatch "^[0-9.]+$|:" . -}}
    {{- $addresses = append $addresses . -}}
  {{- else -}}
    {{- $names = append $names . -}}
  {{- end -}}
{{- end -}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: stint-serving
  {{- include "stint.namespaced" . | nindent 2 }}
spec:
  secretName: stint-serving
  dnsNames: {{ toJson $names }}
  {{- with $addresses }}
  ipAddresses: {{ toJson . }}
  {{- end }}
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {{ $issuer | default (dict "kind" "Issuer" "name" "stint-ca") | toJson }}
{{- if not $issuer }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: stint-ca
  {{- include "stint.namespaced" . | nindent 2 }}
spec:
  ca: {secretName: stint-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: stint-ca
  {{- include "stint.namespaced" . | nindent 2 }}
spec:
  isCA: true
  commonName: stint CA
  secretName: stint-ca
  duration: 87600h
  # The caBundle holds one CA. With the same key, it also vouches for the certificate before.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: stint-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: stint-self-signed
  {{- include "stint.namespaced" . | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
