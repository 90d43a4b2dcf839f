story: The place of a pod that has saved room does not pass to the next pod like it, even one of the same age.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {pods: 2}
      enforcement: Queue
  Pod a-dev/running: {}
  Pod a-prod/running: {}
  Pod a-dev/first:
    metadata: {creationTimestamp: "2027-01-15T07:01:00Z"}
    spec: {schedulingGates: [{name: stint.dev/quota}]}
  Pod a-dev/second:
    metadata: {creationTimestamp: "2027-01-15T07:01:00Z"}
    spec: {schedulingGates: [{name: stint.dev/quota}]}
  Pod a-prod/later:
    metadata: {creationTimestamp: "2027-01-15T07:02:00Z"}
    spec: {schedulingGates: [{name: stint.dev/quota}]}
steps:
  - duty: queue
    follower: true
    actions: []
  - delete: Pod a-prod/running
    admitted: true
  - duty: queue
    actions:
      - release: Pod a-dev/first
      - tell: Pod a-dev/second
        reason: WaitingForQuota
        message: waiting for pods=1 of quota a, which has 0 free (number 2 in the queue)
      - tell: Pod a-prod/later
        reason: WaitingForQuota
        message: waiting for pods=1 of quota a, which has 0 free (number 1 in the queue)
  - create: Pod a-dev/third
    metadata: {creationTimestamp: "2027-01-15T07:03:00Z"}
    spec: {schedulingGates: [{name: stint.dev/quota}]}
    admitted: true
  - delete: Pod a-dev/running
    admitted: true
  - duty: queue
    actions:
      - tell: Pod a-dev/second
        reason: WaitingForQuota
        message: waiting for pods=1 of quota a, which has 0 free (number 1 in the queue)
      - release: Pod a-prod/later
      - tell: Pod a-dev/third
        reason: WaitingForQuota
        message: waiting for pods=1 of quota a, which has 0 free (number 1 in the queue)
