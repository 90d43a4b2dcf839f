apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ledgers.stint.dev
  labels:
    app.kubernetes.io/name: stint
spec:
  group: stint.dev
  scope: Cluster
  names:
    kind: Ledger
    plural: ledgers
    singular: ledger
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Writes, type: integer, jsonPath: .metadata.generation}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            What stint's replicas have admitted and may not see yet. There is one for each quota,
            and one each for all ports, all UID blocks and all addresses. Only stint writes it.
          type: object
          properties:
            spec:
              description: Holds, grants and marks, in a format that is internal to stint.
              type: object
              x-kubernetes-preserve-unknown-fields: true
