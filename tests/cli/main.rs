//! The binary from the outside. One test binary, since each costs a link.
#![cfg(unix)]

mod doctor;
mod drift;
mod guard;
mod hooks;
mod links;
mod reports;
mod server;
mod setup;
mod tasks;
mod team;
mod web;
mod world;
