//! The team's `.workban.toml` and the user's `config.toml`.

pub mod origin;
pub mod team;
pub mod toml;
pub mod user;

pub use origin::Origin;
pub use team::{CONFIG_FILE, Config, Offline};
pub use user::UserConfig;
