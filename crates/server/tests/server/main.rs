//! The server, driven over real sockets on loopback.
#![cfg(test)]

mod admin;
mod bodies;
mod connections;
mod overload;
mod reviews;
mod rig;
mod tls;
