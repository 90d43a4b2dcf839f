//! Watches, the handler chain, repair and status on a Kubernetes cluster.
