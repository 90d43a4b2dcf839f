apiVersion: v1
kind: Service
metadata:
  name: stint
  {{- include "stint.namespaced" . | nindent 2 }}
spec:
  selector:
    {{- include "stint.selectorLabels" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: admin, port: 8081, targetPort: admin}
