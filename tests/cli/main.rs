//! The binary from the outside. One test binary, since each costs a link.
#![cfg(unix)]

mod audit;
mod checkouts;
mod commits;
mod copilot;
mod discovery;
mod doctor;
mod drift;
mod entries;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod faults;
mod fleet;
mod following;
mod gemini;
mod guard;
mod hooks;
mod idempotency;
mod joining;
mod launchers;
mod layouts;
mod links;
mod manual;
mod markdown;
mod mcp;
mod network;
mod never_open;
mod old_branch;
mod outbox;
mod planning;
mod platforms;
mod private;
mod released;
mod reports;
mod retries;
mod server;
mod setup;
mod sharing;
mod snapshots;
mod tasks;
mod team;
mod transfer;
mod update;
mod user_scope;
mod web;
mod world;
