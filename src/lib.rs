//! The inside of the `workban` binary. The public interface is the command line, the files and the HTTP API.
#![doc(hidden)]

pub mod agent;
pub mod base;
pub mod board;
pub mod cli;
pub mod doctor;
pub mod guard;
pub mod module;
pub mod pack;
pub mod reconcile;
pub mod server;
pub mod session;
#[cfg(test)]
mod testing;
pub mod tracker;
pub mod update;
pub mod wanted;

/// This CLI's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// This CLI's version, for comparing.
pub fn version() -> semver::Version {
    VERSION
        .parse()
        .expect("Cargo accepts only semantic versions")
}
