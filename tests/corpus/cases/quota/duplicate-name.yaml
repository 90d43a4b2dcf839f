story: A create whose name exists costs nothing extra, so the user hears the API server's "already exists".
except: {check: a manifest whose name exists is an update}
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 1}}
  Pod a-dev/web: {}
steps:
  - create: Pod a-dev/web
    admitted: true
  - create: Pod a-prod/web
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested: pods=1, used: pods=1, limited: pods=1
