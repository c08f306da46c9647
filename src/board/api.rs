//! What client and server agree on besides the model.

use serde::{Deserialize, Serialize};

use super::model::Actor;
use crate::error::Kind;

pub const VERSION_HEADER: &str = "workban-version";
pub const MAX_BODY_BYTES: usize = 1 << 20;
pub const MAX_EXPORT_BYTES: usize = 256 << 20;
pub const EXPORT_MEDIA_TYPE: &str = "application/jsonl";

pub const STATUSES: [(Kind, u16); 5] = [
    (Kind::Invalid, 400),
    (Kind::Unauthorized, 401),
    (Kind::NotFound, 404),
    (Kind::Refused, 409),
    (Kind::Failure, 500),
];

/// A request's own fields, and who makes it.
#[derive(Serialize, Deserialize)]
pub struct Acting<T> {
    #[serde(flatten)]
    pub request: T,
    #[serde(default)]
    pub actor: Actor,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub number: Option<i64>,
}

#[derive(Serialize, Deserialize)]
pub struct After {
    #[serde(default)]
    pub after: i64,
}

#[derive(Serialize, Deserialize)]
pub struct Named {
    pub name: String,
}

#[derive(Serialize, Deserialize)]
pub struct Imported {
    pub tasks: i64,
}

/// The answer to a request that has nothing to say.
#[derive(Serialize, Deserialize)]
pub struct Empty {}

#[derive(Serialize, Deserialize)]
pub struct ErrorBody {
    pub error: Cause,
}

#[derive(Serialize, Deserialize)]
pub struct Cause {
    pub message: String,
    #[serde(default)]
    pub hints: Vec<String>,
}
