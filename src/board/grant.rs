//! What a token allows its holder to do on a server.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Kind, Result};

/// The limits of a token. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grant {
    /// `None` covers all projects, also those that come later.
    pub projects: Option<BTreeSet<String>>,
    pub read_only: bool,
    pub expires_at: Option<Timestamp>,
}

impl Grant {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    pub fn covers(&self, project: &str) -> bool {
        self.projects
            .as_ref()
            .is_none_or(|projects| projects.contains(project))
    }

    /// The refusal is the same whether or not the project exists, and does not repeat its name.
    pub fn check_project(&self, project: &str) -> Result<()> {
        if self.covers(project) {
            return Ok(());
        }
        Err(forbidden("the token is not for this project"))
    }

    pub fn check_all_projects(&self) -> Result<()> {
        if self.projects.is_none() {
            return Ok(());
        }
        Err(forbidden(
            "the token is limited to some projects, and this holds for all",
        ))
    }

    pub fn check_write(&self) -> Result<()> {
        if self.read_only {
            return Err(read_only_refusal());
        }
        Ok(())
    }
}

pub fn read_only_refusal() -> Error {
    forbidden("the token is read-only")
}

fn forbidden(message: &str) -> Error {
    Error::of(Kind::Forbidden, message).hint("ask whoever runs the server for another token")
}
