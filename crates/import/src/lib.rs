//! Converts OpenShift, KubeSphere and Capsule quotas.
