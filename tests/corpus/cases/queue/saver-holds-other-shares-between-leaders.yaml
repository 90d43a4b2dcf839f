story: While no replica leads, a pod that has saved room keeps it from another share too.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {requests.cpu: 4}
      enforcement: Queue
      shares:
        - {name: dev, namespaceSelector: {matchLabels: {env: dev}}}
        - {name: prod, namespaceSelector: {matchLabels: {env: prod}}}
  Namespace a-dev: {metadata: {labels: {tenant: a, env: dev}}}
  Namespace a-prod: {metadata: {labels: {tenant: a, env: prod}}}
  Pod a-dev/running:
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
  Pod a-prod/one:
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
  Pod a-prod/two:
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
  Pod a-prod/small:
    metadata: {creationTimestamp: "2027-01-15T07:01:00Z"}
    spec: {schedulingGates: [{name: stint.dev/quota}], containers: [{name: app, resources: {requests: {cpu: 1}}}]}
  Pod a-dev/large:
    metadata: {creationTimestamp: "2027-01-15T07:02:00Z"}
    spec: {schedulingGates: [{name: stint.dev/quota}], containers: [{name: app, resources: {requests: {cpu: 3}}}]}
steps:
  - duty: queue
    actions:
      - tell: Pod a-prod/small
        reason: WaitingForQuota
        message: waiting behind a pod that needs more requests.cpu than quota a has free (number 2 in the queue)
      - tell: Pod a-dev/large
        reason: WaitingForQuota
        message: waiting for requests.cpu=3 of quota a, which has 1 free (number 1 in the queue)
  - delete: Pod a-prod/one
    admitted: true
  - delete: Pod a-prod/two
    admitted: true
  - duty: queue
    follower: true
    actions: []
  - duty: queue
    follower: true
    actions: []
  - duty: queue
    follower: true
    actions: []
  - duty: queue
    actions:
      - tell: Pod a-prod/small
        reason: WaitingForQuota
        message: waiting for requests.cpu=1 of quota a, which has 0 free (number 1 in the queue)
      - release: Pod a-dev/large
