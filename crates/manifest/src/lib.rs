//! Reads Kubernetes manifests as people really save them.
