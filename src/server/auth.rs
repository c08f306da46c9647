//! Checks the token of a request to the API, and whether its limits allow the request.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Json, RequestExt};
use http_body_util::{BodyExt, Limited};
use jiff::Timestamp;
use serde::Deserialize;

use super::last_use::LastUses;
use super::site::{Caller, Site, blocking};
use crate::base::error::{Error, Kind, Result};
use crate::board::api::{Identity, MAX_TRACKED_BYTES};

/// The name of the user whom a response is for. The log shows it.
#[derive(Clone)]
pub struct User(pub String);

/// The state of [`require_token`].
#[derive(Clone)]
pub struct Gate {
    site: Arc<Site>,
    last_uses: Arc<LastUses>,
}

impl Gate {
    pub fn of(site: &Arc<Site>) -> Self {
        Self {
            site: Arc::clone(site),
            last_uses: Arc::default(),
        }
    }

    async fn admit(&self, caller: &Caller, request: &mut Request, now: Timestamp) -> Result<()> {
        if caller.grant().has_expired(now) {
            let error = Error::of(Kind::Unauthorized, "the token has expired");
            return Err(error.hint("ask whoever runs the server for a new one"));
        }
        self.last_uses.note(caller, now);
        check_limits(caller, request).await
    }
}

/// Lets a request through only if it has a valid token that allows it, and gives it its [`Caller`].
///
/// This runs before the body is read, so a stranger cannot make the server take in a large one.
pub async fn require_token(
    State(gate): State<Gate>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let Some(token) = bearer_token(request.headers()) else {
        let error = Error::of(Kind::Unauthorized, "this route needs a token");
        return Err(error.hint("send `Authorization: Bearer TOKEN`"));
    };

    let now = (gate.site.clock)();
    let site = Arc::clone(&gate.site);
    let Some(caller) = blocking(move || site.caller(&token)).await? else {
        let message = "the token is unknown or revoked";
        return Err(Error::of(Kind::Unauthorized, message));
    };
    let user = User(caller.user().to_owned());

    let mut response = match gate.admit(&caller, &mut request, now).await {
        Ok(()) => {
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(refusal) => {
            discard(request.into_body()).await;
            refusal.into_response()
        }
    };
    response.extensions_mut().insert(user);
    Ok(response)
}

/// Refuses what the method and the path show to be beyond the token.
///
/// So not even a cache answers for another project. A project that is named elsewhere in the
/// request meets the same check, when the handler asks the [`Caller`] for its board.
async fn check_limits(caller: &Caller, request: &mut Request) -> Result<()> {
    #[derive(Deserialize)]
    struct AnyPath {
        project: Option<String>,
    }

    let Path(AnyPath { project }) = request
        .extract_parts()
        .await
        .map_err(|rejection| Error::invalid(PathRejection::body_text(&rejection)))?;
    if let Some(project) = &project {
        caller.board(project)?;
    }
    if request.method().is_safe() {
        return Ok(());
    }

    caller.grant().check_write()?;
    // A write that names no project holds for all. A new project is named in the body.
    if project.is_none() && request.uri().path() != "/projects" {
        caller.grant().check_all_projects()?;
    }
    Ok(())
}

/// Reads a body to its end. A client that is still sending would see a broken connection in place
/// of the refusal, and take that for an outage. Only an import can be larger than this reads.
async fn discard(body: Body) {
    let mut body = Limited::new(body, MAX_TRACKED_BYTES);
    while let Some(Ok(_)) = body.frame().await {}
}

fn bearer_token(headers: &HeaderMap) -> Option<String> {
    let credentials = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = credentials.split_once(' ')?;

    if !scheme.eq_ignore_ascii_case("bearer") {
        return None;
    }
    Some(token.trim().to_owned())
}

pub async fn show_user(caller: Caller) -> Json<Identity> {
    Json(Identity {
        name: caller.user().to_owned(),
        grant: caller.grant().clone(),
    })
}
