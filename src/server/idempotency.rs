//! Reads a write's `Idempotency-Key`, and takes the fingerprint that goes with it.

use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Body;
use axum::extract::Request;
use axum::http::HeaderValue;
use http_body_util::BodyExt;
use sha2::{Digest, Sha256};

use super::site::Caller;
use crate::base::crypto;
use crate::base::error::{Error, Result};
use crate::board::api::KEY_HEADER;
use crate::board::sqlite::RequestKey;

const MAX_KEY_BYTES: usize = 256;

/// The key of a request whose body may still be arriving.
#[derive(Clone)]
pub struct IncomingKey {
    key: String,
    hasher: Arc<Mutex<Sha256>>,
}

impl IncomingKey {
    /// The key as a board takes it. The fingerprint covers as much of the body as has been read.
    pub fn of(self, caller: &Caller) -> RequestKey {
        // A limited token must not learn which keys its user has taken in other projects. No name
        // has a line break.
        let mut user = caller.user().to_owned();
        for project in caller.grant().projects.iter().flatten() {
            user.push('\n');
            user.push_str(project);
        }

        let hasher = self.hasher.lock().unwrap_or_else(PoisonError::into_inner);
        RequestKey {
            user,
            key: self.key,
            fingerprint: crypto::hex(&hasher.clone().finalize()),
        }
    }
}

/// Adds an [`IncomingKey`] to the extensions of a write that has a key.
///
/// The body is hashed while the handler reads it, so none has to be held in memory for this.
pub async fn attach_key(mut request: Request) -> Result<Request> {
    let key = match request.headers().get(KEY_HEADER) {
        Some(value) if !request.method().is_safe() => checked_key(value)?,
        _ => return Ok(request),
    };

    let request_line = format!("{} {}\n", request.method(), request.uri());
    let hasher = Arc::new(Mutex::new(Sha256::new_with_prefix(request_line)));
    request.extensions_mut().insert(IncomingKey {
        key,
        hasher: Arc::clone(&hasher),
    });

    Ok(request.map(|body| {
        Body::new(body.inspect_frame(move |frame| {
            if let Some(data) = frame.data_ref() {
                let mut hasher = hasher.lock().unwrap_or_else(PoisonError::into_inner);
                hasher.update(data);
            }
        }))
    }))
}

fn checked_key(value: &HeaderValue) -> Result<String> {
    match value.to_str() {
        Ok(key) if (1..=MAX_KEY_BYTES).contains(&key.len()) => Ok(key.to_owned()),
        _ => {
            let message = format!("an Idempotency-Key has 1 to {MAX_KEY_BYTES} ASCII characters");
            Err(Error::invalid(message).hint("use a random UUID"))
        }
    }
}
