//! The case corpus, and its runners for every place the policy runs.
