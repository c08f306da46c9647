//! The basics that every other folder uses: files, the environment, errors, text, HTTP and git.

pub mod config;
pub mod crypto;
pub mod env;
pub mod error;
pub mod finding;
pub mod fs;
pub mod git_config;
pub mod http;
pub mod logging;
pub mod repo;
pub mod state_dir;
pub mod text;
#[cfg(any(windows, test))]
pub(crate) mod windows;
