story: All of a selector's expressions must hold, and NotIn matches a namespace without the label.
given:
  ClusterQuota in:
    spec:
      namespaceSelector:
        matchExpressions: [{key: tenant, operator: Exists}, {key: tenant, operator: In, values: [b, c]}]
      hard: {pods: 9}
  ClusterQuota not-in:
    spec:
      namespaceSelector: {matchExpressions: [{key: tenant, operator: NotIn, values: [b]}]}
      hard: {pods: 9}
  ClusterQuota without:
    spec:
      namespaceSelector: {matchExpressions: [{key: tenant, operator: DoesNotExist}]}
      hard: {pods: 9}
steps:
  - {create: Pod a-dev/web, admitted: true, usage: {not-in: {pods: 1}}}
  - {create: Pod b-dev/web, admitted: true, usage: {in: {pods: 1}}}
  - {create: Pod lone/web, admitted: true, usage: {not-in: {pods: 1}, without: {pods: 1}}}
