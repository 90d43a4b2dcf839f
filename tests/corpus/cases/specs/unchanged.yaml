story: An update that leaves a spec alone passes, even if that spec would be refused today.
except: {kubewarden: settings with overlapping pools are refused as a whole}
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  PortPool b:
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, nodePorts: [30105-30119]}
steps:
  - update: PortPool b
    metadata: {labels: {reviewed: "no"}}
    admitted: true
