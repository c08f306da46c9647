//! Updating the CLI: the release feed, how this binary was installed, and replacing it.

pub mod daily;
mod feed;
mod install;
mod replace;

pub use self::feed::{Feed, Release};
pub use self::install::Install;
pub use self::replace::replace;

/// As in `x86_64-unknown-linux-gnu`.
const TARGET: &str = env!("WORKBAN_TARGET");
