story: >-
  An object that cannot be read is refused with the field and the cause, even by a quota that only warns.
except: {check: an unreadable manifest is an error rather than a verdict}
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 9}, enforcement: Warn}
steps:
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {memory: 512MB}}}]}
    refused: >-
      pods "web" is forbidden: cannot read the object: spec.containers[0].resources.requests.memory: "512MB"
      is not a quantity: write 512Mi or 512M
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {cpu: ""}}}]}
    refused: >-
      pods "web" is forbidden: cannot read the object: spec.containers[0].resources.requests.cpu: a quantity
      cannot be empty
