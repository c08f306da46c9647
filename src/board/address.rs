//! Which board a config names.

use serde::{Deserialize, Serialize};

use crate::base::config::{Config, Origin};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    pub project: String,
    /// `None` for the clone's local board.
    pub server: Option<Origin>,
}

impl Address {
    pub fn of(config: &Config) -> Self {
        Self {
            project: config.project.clone(),
            server: config.server.clone(),
        }
    }

    /// Identifies the board, since a repo may use several over time. It is empty for the local one.
    pub fn key(&self) -> String {
        match &self.server {
            Some(server) => format!("{server} {}", self.project),
            None => String::new(),
        }
    }
}
