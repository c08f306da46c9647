//! What happens to every request: the check of its host, the standard headers, and the log.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::auth::User;
use super::errors::{error_response, rejection_to_json};
use super::site::Site;
use crate::base::error::Error;
use crate::base::text;
use crate::board::api::VERSION_HEADER;

/// The page may load only this server's files, and no other site may put it in a frame.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const STANDARD_HEADERS: [(&str, &str); 5] = [
    (VERSION_HEADER, crate::VERSION),
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

const MAX_LOG_LINE_BYTES: usize = 1000;

pub async fn handle(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method_and_path = format!("{} {}", request.method(), request.uri().path());

    let mut response = if is_host_allowed(&site, &request) {
        rejection_to_json(next.run(request).await).await
    } else {
        let message = "this board answers only at the address that `workban board` printed";
        error_response(StatusCode::FORBIDDEN, Error::new(message))
    };

    add_standard_headers(&mut response);

    if !is_successful_poll(&method_and_path, &response) {
        log_request(&site, &method_and_path, &response, started);
    }
    response
}

/// Whether the request's `Host` is one under which this server may be reached.
///
/// Another site can point a name of its own at loopback (DNS rebinding), so a local board accepts
/// only its own address. A team's server does not know its public name, and accepts any.
fn is_host_allowed(site: &Site, request: &Request) -> bool {
    let Some(owner) = &site.owner else {
        return true;
    };
    let Some(host) = request.headers().get(header::HOST) else {
        return false;
    };

    let port = owner.port;
    *host == format!("127.0.0.1:{port}") || *host == format!("localhost:{port}")
}

fn add_standard_headers(response: &mut Response) {
    let headers = response.headers_mut();
    for (name, value) in STANDARD_HEADERS {
        headers.insert(
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        );
    }
}

/// Each open page polls every few seconds, and a monitor may too. Logging that would drown all else.
fn is_successful_poll(method_and_path: &str, response: &Response) -> bool {
    let polled = ["/columns", "/activity", "/costs", "/health"];
    let is_poll = polled.iter().any(|route| method_and_path.ends_with(route));
    is_poll && response.status().is_success()
}

/// Logs `TIME USER METHOD PATH STATUS DURATION`, followed by the cause if there was an error.
fn log_request(site: &Site, method_and_path: &str, response: &Response, started: Instant) {
    let now = (site.clock)();
    let user = match response.extensions().get::<User>() {
        Some(User(name)) => name.as_str(),
        None => "-",
    };
    let status = response.status().as_u16();
    let duration = started.elapsed();
    let cause = match response.extensions().get::<Error>() {
        Some(error) => format!(": {error}"),
        None => String::new(),
    };

    // The path and the cause can hold a client's text, which must not be able to forge a line.
    let line = format!("{now:.3} {user} {method_and_path} {status} {duration:.1?}{cause}");
    (site.log)(&text::one_line(&line, MAX_LOG_LINE_BYTES));
}
