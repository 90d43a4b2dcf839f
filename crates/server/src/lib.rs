//! A bounded TLS server for admission reviews.
