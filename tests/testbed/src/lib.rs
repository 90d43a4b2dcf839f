//! A real Kubernetes control plane and stint replicas on loopback.
