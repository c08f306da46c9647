//! The team's `.workban.toml` and the user's `config.toml`.

mod discovery;
pub mod modules;
pub mod origin;
pub mod packs;
pub mod prices;
pub mod team;
pub mod toml;
pub mod user;

pub use discovery::{
    Source, file_name, find_repo, find_repo_where, is_home, is_set_up, require_repo, stray_config,
};
pub use modules::{Module, Modules};
pub use origin::{Origin, is_loopback};
pub use team::{Config, GuardMode, Offline, project_name};
pub use user::UserConfig;

pub const CONFIG_FILE: &str = ".workban.toml";
