# What exists in every case. A case may give any of these again, differently.
Namespace a-dev:
  metadata: {labels: {tenant: a}}
Namespace a-prod:
  metadata: {labels: {tenant: a}}
Namespace b-dev:
  metadata: {labels: {tenant: b}}
Namespace lone: {}
