//! Checks the token of a request to the API.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;

use super::site::{Site, blocking};
use crate::base::error::{Error, Kind, Result};

/// The name of the user whose token a request carries.
#[derive(Clone)]
pub struct User(pub String);

/// Lets a request through only if it has a valid token.
///
/// This runs before the body is read, so a stranger cannot make the server take in a large one.
pub async fn require_token(
    State(site): State<Arc<Site>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let Some(token) = bearer_token(request.headers()) else {
        let error = Error::of(Kind::Unauthorized, "this route needs a token");
        return Err(error.hint("send `Authorization: Bearer TOKEN`"));
    };

    let Some(name) = blocking(move || site.user_of_token(&token)).await? else {
        let message = "the token is unknown or revoked";
        return Err(Error::of(Kind::Unauthorized, message));
    };

    // The handler finds the user on the request, and the log finds it on the response.
    let user = User(name);
    request.extensions_mut().insert(user.clone());
    let mut response = next.run(request).await;
    response.extensions_mut().insert(user);
    Ok(response)
}

fn bearer_token(headers: &HeaderMap) -> Option<String> {
    let credentials = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = credentials.split_once(' ')?;

    if !scheme.eq_ignore_ascii_case("bearer") {
        return None;
    }
    Some(token.trim().to_owned())
}
