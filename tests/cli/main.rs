//! The binary from the outside. One test binary, since each costs a link.
#![cfg(unix)]

mod doctor;
mod drift;
mod links;
mod setup;
mod world;
