//! `config.toml` in the user's config directory: choices that no repo and no server may make.

use super::packs::{self, Packs};
use super::toml::{self, Fields, OtherTable};
use crate::base::env::Env;
use crate::base::error::{Problem, Result};

pub const USER_CONFIG_FILE: &str = "config.toml";
const TOP_KEYS: &[&str] = &["auto_update", "keep", "update", packs::KEY];
const UPDATE_KEYS: &[&str] = &["url", "public_keys"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserConfig {
    pub auto_update: bool,
    /// The parts of the user scope that the user maintains.
    pub keep: Vec<String>,
    pub feed_url: Option<String>,
    pub public_keys: Vec<String>,
    pub packs: Packs,
    /// Unknown keys, each with the file's name and the position.
    pub warnings: Vec<String>,
}

impl Default for UserConfig {
    fn default() -> Self {
        Self::parse("", "").expect("an empty config is valid")
    }
}

impl UserConfig {
    pub fn load(env: &Env) -> Result<Self> {
        let path = env.config_dir()?.join(USER_CONFIG_FILE);
        let name = path.display().to_string();
        crate::base::fs::read_text(&path)
            .and_then(|source| Self::parse(&source.unwrap_or_default(), &name))
            .map_err(|problem| problem.in_file(&name).hint("mend or remove that file"))
    }

    pub fn parse(source: &str, name: &str) -> Result<Self, Problem> {
        let document = toml::parse(source)?;
        let top = Fields::of(&document);
        let update = top.table("update")?;
        let mut warnings = top.unknown_keys(TOP_KEYS, &OtherTable::under("update", UPDATE_KEYS));
        warnings.extend(update.unknown_keys(UPDATE_KEYS, &OtherTable::above("update", TOP_KEYS)));
        Ok(Self {
            auto_update: top.boolean("auto_update")?.unwrap_or(true),
            keep: top.strings("keep")?,
            feed_url: update.string("url")?.map(str::to_owned),
            public_keys: update.strings("public_keys")?,
            packs: packs::read(top, TOP_KEYS, &mut warnings)?,
            warnings: warnings
                .iter()
                .map(|warning| warning.describe(name))
                .collect(),
        })
    }
}
