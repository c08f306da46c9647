//! The team's `.workban.toml` and the user's `config.toml`.

pub mod origin;
pub mod team;
pub mod toml;
pub mod user;

pub use origin::{Origin, is_loopback};
pub use team::{CONFIG_FILE, Config, Offline, project_name};
pub use user::UserConfig;
