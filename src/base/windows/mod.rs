//! What workban needs of Windows that the standard library does not offer.

mod command_line;
#[cfg(windows)]
mod system;

#[cfg(windows)]
pub use self::system::{start_detached, try_lock};
