//! What a server serves and to whom. This is all that differs between a team and a local board.

use crate::base::error::{Error, Result};
use crate::base::{config, crypto};
use crate::board::sqlite::{Clock, SqliteBoard, Storage};

/// The state that all requests share.
pub struct Site {
    pub storage: Storage,
    /// The one user of a local board. A team has none, and keeps its users' tokens in `storage`.
    pub owner: Option<Owner>,
    pub clock: Clock,
    /// Writes one line of the request log.
    pub log: fn(&str),
}

/// The person who ran `workban board`, and who alone may use that server.
pub struct Owner {
    pub user: String,
    /// The name under which the page shows the board.
    pub project: String,
    /// The random secret that serves as this person's token while the server runs.
    pub key: String,
    /// The port that the server listens on, which each request's `Host` has to name.
    pub port: u16,
}

impl Site {
    /// Finds the user whom `token` identifies. Returns `None` if the token is not valid.
    pub(super) fn user_of_token(&self, token: &str) -> Result<Option<String>> {
        if let Some(owner) = &self.owner {
            // Hashes are compared, so that the time this takes gives away nothing about the key.
            let is_owner = crypto::sha256(token) == crypto::sha256(&owner.key);
            return Ok(is_owner.then(|| owner.user.clone()));
        }

        match &self.storage {
            Storage::Team(file) => file.user_of_token(token),
            Storage::Local(_) => Ok(None),
        }
    }

    /// Lists up to `limit` project names that sort after `after`. A local board has only its own.
    pub(super) fn project_names(&self, after: &str, limit: usize) -> Result<Vec<String>> {
        match (&self.storage, &self.owner) {
            (Storage::Team(file), _) => file.projects(after, limit),
            (Storage::Local(_), Some(owner)) => Ok(vec![owner.project.clone()]),
            (Storage::Local(_), None) => Ok(Vec::new()),
        }
    }

    /// The board of `project`. A local board answers to every valid name.
    pub(super) fn board(&self, project: &str) -> Result<SqliteBoard<&Storage>> {
        let project = config::project_name(project).map_err(Error::invalid)?;
        Ok(match &self.storage {
            Storage::Team(_) => SqliteBoard::new(&self.storage, &project, self.clock),
            Storage::Local(_) => SqliteBoard::local(&self.storage, self.clock),
        })
    }
}

/// Runs `work` on a thread that may block, so that it does not hold up other connections.
///
/// This is only for work that is always quick. A write or a larger read goes through a lane.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(cause) => Err(Error::new("the request failed").because(cause)),
    }
}
