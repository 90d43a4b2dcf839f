story: Terminating means that a pod has an active deadline. Other quotas' rules do not apply to it.
given:
  ClusterQuota batch:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, scopes: [Terminating], hard: {pods: 9}}
  ClusterQuota lasting:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      scopes: [NotTerminating]
      hard: {pods: 9, requests.cpu: 9}
  Pod a-prod/being-deleted:
    metadata: {deletionTimestamp: "2100-01-01T00:00:00Z", deletionGracePeriodSeconds: 30}
steps:
  - create: Pod a-dev/job
    spec: {activeDeadlineSeconds: 60}
    admitted: true
    usage: {batch: {pods: {change: 1, total: 1, namespace: 1}}}
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
    admitted: true
    usage: {lasting: {pods: {change: 1, total: 2, namespace: 1}, requests.cpu: 1}}
