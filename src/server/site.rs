//! What a server serves and to whom. This is all that differs between a team and a local board.
//!
//! The storage is private to this module. A handler reaches it only through its [`Caller`], so it
//! cannot forget the limits of a token.

use std::sync::Arc;

use jiff::Timestamp;

use crate::base::error::{Error, Result};
use crate::base::{config, crypto};
use crate::board::grant::Grant;
use crate::board::sqlite::{Clock, SqliteBoard, Storage};

/// The state that all requests share.
pub struct Site {
    storage: Storage,
    /// The one user of a local board. A team has none, and keeps its users' tokens in `storage`.
    pub(super) owner: Option<Owner>,
    pub(super) clock: Clock,
    /// Writes one line of the request log.
    pub(super) log: fn(&str),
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

/// Whoever holds a request's token. A handler takes it as an extractor.
#[derive(Clone)]
pub struct Caller {
    site: Arc<Site>,
    /// `None` for the owner of a local board.
    token_id: Option<i64>,
    user: String,
    grant: Grant,
}

impl Site {
    pub fn new(storage: Storage, owner: Option<Owner>, clock: Clock, log: fn(&str)) -> Self {
        Self {
            storage,
            owner,
            clock,
            log,
        }
    }

    /// Finds whom `token` identifies. Returns `None` if it is unknown or revoked.
    pub(super) fn caller(self: Arc<Self>, token: &str) -> Result<Option<Caller>> {
        if let Some(owner) = &self.owner {
            // Hashes are compared, so that the time this takes gives away nothing about the key.
            let is_owner = crypto::sha256(token) == crypto::sha256(&owner.key);
            return Ok(is_owner.then(|| Caller {
                site: Arc::clone(&self),
                token_id: None,
                user: owner.user.clone(),
                grant: Grant::default(),
            }));
        }

        let Storage::Team(file) = &self.storage else {
            return Ok(None);
        };
        Ok(file.find_token(token)?.map(|token| Caller {
            site: Arc::clone(&self),
            token_id: Some(token.id),
            user: token.user,
            grant: token.grant,
        }))
    }
}

impl Caller {
    pub fn user(&self) -> &str {
        &self.user
    }

    pub fn grant(&self) -> &Grant {
        &self.grant
    }

    pub fn token_id(&self) -> Option<i64> {
        self.token_id
    }

    /// The names of the projects that exist and that the caller may see, in order.
    ///
    /// A route across projects covers exactly these. This reads the database, so call it in a lane.
    pub fn projects(&self) -> Result<Vec<String>> {
        let mut names = match (&self.site.storage, &self.site.owner) {
            (Storage::Team(file), _) => file.projects()?,
            (Storage::Local(_), Some(owner)) => vec![owner.project.clone()],
            (Storage::Local(_), None) => Vec::new(),
        };
        names.retain(|name| self.grant.covers(name));
        Ok(names)
    }

    /// The board of `project`, if the caller may see it. A local board answers to every valid name.
    pub fn board(&self, project: &str) -> Result<SqliteBoard<&Storage>> {
        let project = config::project_name(project).map_err(Error::invalid)?;
        self.grant.check_project(&project)?;

        let Site { storage, clock, .. } = &*self.site;
        Ok(match storage {
            Storage::Team(_) => SqliteBoard::new(storage, &project, *clock),
            Storage::Local(_) => SqliteBoard::local(storage, *clock).named(&project),
        })
    }

    /// A board for what holds for all projects, if the caller may see them all.
    pub fn board_of_all(&self) -> Result<SqliteBoard<&Storage>> {
        self.grant.check_all_projects()?;
        Ok(SqliteBoard::local(&self.site.storage, self.site.clock))
    }

    /// Stores `now` as the last use of the caller's token.
    pub(super) fn store_use(&self, now: Timestamp) -> Result<()> {
        match (&self.site.storage, self.token_id) {
            (Storage::Team(file), Some(id)) => file.store_token_use(id, now),
            _ => Ok(()),
        }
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
