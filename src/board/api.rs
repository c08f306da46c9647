//! The parts of the HTTP API that client and server share: headers, limits and small bodies.
//!
//! The larger bodies are the types in [`super::model`]. docs/api.md describes the routes.

use semver::Version;
use serde::{Deserialize, Serialize};

use super::grant::Grant;
use super::model::{Actor, TrackedTask};
use super::revisions::Conflict;
use crate::base::error::Kind;

/// The first release whose server understands all that this CLI sends.
pub const OLDEST_SERVER: Version = Version::new(0, 3, 0);
/// Every response names the server's version in this header.
pub const VERSION_HEADER: &str = "workban-version";
/// A write has a key in this header, by which the server knows a repetition of it.
pub const KEY_HEADER: &str = "idempotency-key";
/// The limit for the body of any request but an import.
pub const MAX_BODY_BYTES: usize = 1 << 20;
/// The limit for the tasks from a tracker. It has room for the largest file that `task import` reads.
pub const MAX_TRACKED_BYTES: usize = 40 << 20;
/// The limit for a price list. A public list with thousands of models takes a tenth of it.
pub const MAX_PRICE_LIST_BYTES: usize = 8 << 20;
/// The limit for any response but an export that the client reads.
pub const MAX_RESPONSE_BYTES: usize = 256 << 20;
pub const MAX_EXPORT_BYTES: u64 = 4 << 30;
pub const EXPORT_MEDIA_TYPE: &str = "application/jsonl";

/// The HTTP status with which the server reports an error of this kind.
pub fn status_of_error(kind: Kind) -> u16 {
    match kind {
        Kind::Invalid => 400,
        Kind::Unauthorized => 401,
        Kind::Forbidden => 403,
        Kind::NotFound => 404,
        Kind::Refused => 409,
        Kind::Failure => 500,
    }
}

/// The kind of error that the client makes of an HTTP status. It reverses [`status_of_error`].
pub fn error_of_status(status: u16) -> Kind {
    match status {
        400 => Kind::Invalid,
        401 => Kind::Unauthorized,
        403 => Kind::Forbidden,
        404 => Kind::NotFound,
        409 => Kind::Refused,
        _ => Kind::Failure,
    }
}

/// The body of a request that changes a task: the request's own fields, plus an `actor`.
#[derive(Serialize, Deserialize)]
pub struct Acting<T> {
    #[serde(flatten)]
    pub request: T,
    #[serde(default)]
    pub actor: Actor,
}

/// The body of a request that may name the revision of the task on which it is based.
#[derive(Deserialize)]
pub struct Conditional<T> {
    #[serde(flatten)]
    pub request: T,
    #[serde(default)]
    pub actor: Actor,
    pub if_revision: Option<i64>,
}

/// A request to start a backlog task.
#[derive(Serialize, Deserialize)]
pub struct Claim {
    /// `None` asks for the most pressing one.
    pub number: Option<i64>,
}

/// The body of an import from a tracker.
#[derive(Serialize, Deserialize)]
pub struct TrackedTasks {
    pub tasks: Vec<TrackedTask>,
    /// Whether the tasks that the board has are to follow the tracker.
    #[serde(default)]
    pub update: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Health {
    pub status: String,
    pub version: String,
    /// Whether `workban board` serves this, and not `workban serve`.
    #[serde(default)]
    pub local: bool,
}

/// The query string of a paged list that has no other parameters.
#[derive(Serialize, Deserialize)]
pub struct PageQuery {
    #[serde(default)]
    pub after: i64,
}

/// The body that sets a project's own prices, or that imports a list.
#[derive(Serialize, Deserialize)]
pub struct Prices<T> {
    pub prices: T,
}

/// The response to the import of a price list.
#[derive(Serialize, Deserialize)]
pub struct ImportedPrices {
    /// How many entries were new or changed.
    pub changed: usize,
}

#[derive(Serialize, Deserialize)]
pub struct PriceQuery {
    pub model: Option<String>,
}

/// Who holds a token, and what it allows.
#[derive(Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    #[serde(flatten)]
    pub grant: Grant,
}

/// A user or a project.
#[derive(Serialize, Deserialize)]
pub struct Named {
    pub name: String,
}

/// Whether a board has seen a user.
#[derive(Serialize, Deserialize)]
pub struct Known {
    pub known: bool,
}

/// The response to an import.
#[derive(Serialize, Deserialize)]
pub struct Imported {
    /// How many tasks the export held.
    pub tasks: i64,
}

/// The response `{}`, which only confirms a request.
#[derive(Serialize, Deserialize)]
pub struct Empty {}

/// The body of every error response.
#[derive(Serialize, Deserialize)]
pub struct ErrorBody {
    pub error: ErrorDetails,
    /// Only a request with `if_revision` can get this, and the CLI sends none.
    #[serde(flatten, skip_deserializing)]
    pub conflict: Option<Conflict>,
}

#[derive(Serialize, Deserialize)]
pub struct ErrorDetails {
    pub message: String,
    #[serde(default)]
    pub hints: Vec<String>,
}
