apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addressclaims.stint.dev
  labels:
    app.kubernetes.io/name: stint
spec:
  group: stint.dev
  scope: Namespaced
  names:
    kind: AddressClaim
    plural: addressclaims
    singular: addressclaim
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Pool, type: string, jsonPath: .spec.pool}
        - {name: Address, type: string, jsonPath: .spec.address}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            Holds one address of an AddressPool for this namespace, for as long as the claim
            exists.
          type: object
          required: [spec]
          properties:
            spec:
              description: The address and where it comes from.
              type: object
              required: [pool]
              # Unknown fields are kept, so that stint refuses a typo that would be dropped unseen.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                pool:
                  description: An AddressPool that selects this namespace.
                  type: string
                  minLength: 1
                address:
                  description: The address. When absent, stint fills in the next free one.
                  type: string
