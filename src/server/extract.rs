//! The axum extractors that tell a handler who asks, and about which project and task.

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::idempotency::IncomingKey;
use super::lanes::{Lane, READS, WRITES};
use super::site::{Caller, Site, blocking};
use crate::base::error::{Error, Result};
use crate::board::model::Actor;
use crate::board::spool::Spool;
use crate::board::sqlite::{SqliteBoard, Storage};

impl FromRequestParts<Arc<Site>> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _site: &Arc<Site>) -> Result<Self> {
        // This can only fail if a route was added outside of `auth::require_token`.
        let caller = parts.extensions.get().cloned();
        caller.ok_or_else(|| Error::new("the route has no check of tokens"))
    }
}

/// A user's request to one project.
#[derive(Clone)]
pub struct ProjectRequest {
    caller: Caller,
    project: String,
    key: Option<IncomingKey>,
    /// Where its call waits for a thread. A hook's question does not wait.
    lane: Option<&'static Lane>,
}

impl ProjectRequest {
    /// Lets the call pass all others. It has to be a read that is quick on a board of any size.
    pub fn urgent(self) -> Self {
        Self { lane: None, ..self }
    }

    pub fn in_lane(self, lane: &'static Lane) -> Self {
        Self {
            lane: Some(lane),
            ..self
        }
    }

    /// The project's name as the request spells it.
    pub fn name(&self) -> &str {
        &self.project
    }

    /// A place for an export that is uploaded to the project.
    pub fn spool(&self) -> Result<Spool> {
        Ok(self.caller.board(&self.project)?.spool())
    }

    /// The user who holds the request's token.
    pub fn user(&self) -> String {
        self.caller.user().to_owned()
    }

    pub fn is_read_only(&self) -> bool {
        self.caller.grant().read_only
    }

    /// Completes the actor that a request describes. The user always comes from the token.
    pub fn actor(&self, described: Actor) -> Actor {
        Actor {
            user: self.user(),
            ..described
        }
    }

    /// Runs `call` on the project's board, on a thread that may block.
    ///
    /// If the request has an `Idempotency-Key`, that covers the first write of `call`.
    pub async fn call<T: Send + 'static>(
        self,
        call: impl FnOnce(&SqliteBoard<&Storage>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let work = move || {
            let mut board = self.caller.board(&self.project)?;
            if let Some(key) = self.key {
                board = board.with_key(key.of(&self.caller));
            }
            call(&board)
        };
        match self.lane {
            Some(lane) => lane.run(work).await,
            None => blocking(work).await,
        }
    }

    /// Runs `call` on the project's board, and responds with its result as JSON.
    ///
    /// A result can be large, so it is serialised on the same thread that may block.
    pub async fn respond<T: Serialize>(
        self,
        call: impl FnOnce(&SqliteBoard<&Storage>) -> Result<T> + Send + 'static,
    ) -> Result<Response> {
        self.call(|board| Ok(Json(call(board)?).into_response()))
            .await
    }
}

impl FromRequestParts<Arc<Site>> for ProjectRequest {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        #[derive(Deserialize)]
        struct ProjectPath {
            project: String,
        }

        let ProjectPath { project } = path_parameters(parts).await?;

        let caller = Caller::from_request_parts(parts, site).await?;

        let lane = if parts.method.is_safe() {
            &READS
        } else {
            &WRITES
        };
        Ok(Self {
            caller,
            project,
            key: parts.extensions.get().cloned(),
            lane: Some(lane),
        })
    }
}

/// The `{number}` in a route's path.
#[derive(Deserialize)]
pub struct TaskPath {
    pub number: i64,
}

impl FromRequestParts<Arc<Site>> for TaskPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _site: &Arc<Site>) -> Result<Self> {
        path_parameters(parts).await
    }
}

async fn path_parameters<T: DeserializeOwned + Send>(parts: &mut Parts) -> Result<T> {
    match Path::from_request_parts(parts, &()).await {
        Ok(Path(parameters)) => Ok(parameters),
        Err(rejection) => Err(Error::invalid(rejection.body_text())),
    }
}
