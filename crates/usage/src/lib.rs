//! What a Kubernetes object costs, and which quota scopes it falls in.
