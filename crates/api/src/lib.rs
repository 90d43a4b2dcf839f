//! The custom resources, and the messages between host and policy.
