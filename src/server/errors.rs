//! Turns errors into responses. All have the same JSON body, whether workban or axum raised them.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::base::error::Error;
use crate::board::api::{self, ErrorBody, ErrorDetails};

/// How much of the text of one of axum's errors is read.
const MAX_REJECTION_BYTES: usize = 64 * 1024;

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(api::status_of_error(self.kind))
            .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = error_response(status, self.clone());

        // The log reads the cause from here, and `rejection_to_json` knows by it that the body is
        // JSON already.
        response.extensions_mut().insert(self);
        response
    }
}

pub fn error_response(status: StatusCode, error: Error) -> Response {
    let body = ErrorBody {
        conflict: error.source_as().cloned(),
        error: ErrorDetails {
            message: error.message,
            hints: error.hints,
        },
    };
    (status, Json(body)).into_response()
}

/// Gives the API's error body to a response with which axum rejected a request.
///
/// axum answers in plain text, or with no body, when it finds no route or cannot parse a request.
pub async fn rejection_to_json(response: Response) -> Response {
    let status = response.status();
    let is_own_error = response.extensions().get::<Error>().is_some();
    if !status.is_client_error() || is_own_error {
        return response;
    }

    let body = axum::body::to_bytes(response.into_body(), MAX_REJECTION_BYTES)
        .await
        .unwrap_or_default();
    let message = if status == StatusCode::PAYLOAD_TOO_LARGE {
        "the body is over the limit of this route".to_owned()
    } else if body.is_empty() {
        status.to_string()
    } else {
        String::from_utf8_lossy(&body).into_owned()
    };

    // axum uses 422 for JSON that has the wrong fields. The API reports all bad input as 400.
    let status = match status {
        StatusCode::UNPROCESSABLE_ENTITY => StatusCode::BAD_REQUEST,
        other => other,
    };
    error_response(status, Error::invalid(message))
}
