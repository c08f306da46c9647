//! Sends requests to one server, and turns whatever comes back into a value or an error.
//!
//! The token must reach no other origin, so redirects are never followed. Text from the server ends
//! up on terminals and in an agent's context, so it is shortened and made printable first.

use std::cell::Cell;
use std::io::Read;
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::redirect::Policy;
use semver::Version;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::logins::ServerFiles;
use super::retry::{self, Failure};
use crate::VERSION;
use crate::base::error::{Error, Result};
use crate::base::{http, text};
use crate::board::api::{self, ErrorBody, MAX_RESPONSE_BYTES, OLDEST_SERVER, VERSION_HEADER};

/// The query of a request that has no parameters.
pub const NO_QUERY: &() = &();

// These limit how much of the server's own text an error repeats.
const MAX_HEADER_BYTES: usize = 200;
const MAX_MESSAGE_BYTES: usize = 600;
const MAX_HINT_BYTES: usize = 300;
const MAX_HINTS: usize = 3;

pub struct Connection {
    pub(super) files: ServerFiles,
    token: String,
    pub(super) client: &'static Client,
    timeout: Duration,
    /// The oldest version of the server whose answers count.
    oldest_server: Version,
    /// Whether a server of such a version has answered.
    has_answered: Cell<bool>,
}

impl Connection {
    pub fn new(files: ServerFiles, token: &str, timeout: Duration) -> Result<Self> {
        let url = files.origin.url();
        let client = http::client(url, Policy::none(), timeout, &files.network)?;
        Ok(Self {
            files,
            token: token.to_owned(),
            client,
            timeout,
            oldest_server: OLDEST_SERVER,
            has_answered: Cell::new(false),
        })
    }

    /// Takes answers from a server of any version, for a request that has never changed.
    pub fn accepting_any_version(self) -> Self {
        Self {
            oldest_server: Version::new(0, 0, 0),
            ..self
        }
    }

    /// Sends the fields of `query` as the query string, and parses the JSON response.
    pub fn get<T: DeserializeOwned>(&self, route: &[&str], query: &impl Serialize) -> Result<T> {
        let deadline = self.deadline();
        let mut url = self.url(route);
        append_query(&mut url, json!(query));

        let response = retry::until(deadline, || {
            self.send_once(self.client.get(url.clone()), retry::time_until(deadline))
        })?;
        self.parse(&response)
    }

    /// The time by which a call of the board that begins now has to be answered.
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    /// Makes sure that the server is not outdated, before it gets a write.
    ///
    /// It would drop the fields that it does not know, and its answer would tell too late.
    pub(super) fn check_server(&self, deadline: Instant) -> Result<(), Failure> {
        if !self.has_answered.get() {
            let request = self.client.get(self.url(&["health"]));
            self.send_once(request, retry::time_until(deadline))
                .map_err(Failure::before_the_write)?;
        }
        Ok(())
    }

    /// The URL of an API route. Each segment is percent-encoded, so a project may have any name.
    pub(super) fn url(&self, route: &[&str]) -> Url {
        let mut url = self.files.origin.url().clone();
        url.path_segments_mut()
            .expect("an HTTP URL has a path")
            .extend(["api", "v1"])
            .extend(route);
        url
    }

    /// Sends a request, and returns the body of the response if it was a success.
    pub(super) fn send_once(
        &self,
        request: RequestBuilder,
        timeout: Duration,
    ) -> Result<String, Failure> {
        let response = self.open(request.timeout(timeout))?;
        self.read_body(response).map_err(Failure::of_lost_reply)
    }

    /// Sends a request with the token. Returns the response, still unread, if it is a success.
    pub(super) fn open(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let response = request.bearer_auth(&self.token).send().map_err(|cause| {
            let error = http::request_error(self.files.origin.url(), cause, &self.files.network)
                .hint("check that the server runs, and any proxy or sandbox in between");
            Failure::of_transport(error)
        })?;

        let status = response.status();
        let headers = response.headers().clone();
        self.accept(response)
            .map_err(|error| Failure::of_response(error, status, &headers))
    }

    fn accept(&self, response: Response) -> Result<Response> {
        self.refuse_redirect(&response)?;

        let version = self.server_version(&response)?;
        self.files.remember_version(&version);
        self.refuse_outdated(&version)?;
        self.has_answered.set(true);

        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        Err(self.error_from(status, &self.read_body(response)?))
    }

    /// A CLI can update itself ahead of its server. To all callers that is an outage like any other.
    fn refuse_outdated(&self, version: &Version) -> Result<()> {
        // A pre-release has the routes of its release.
        if Version::new(version.major, version.minor, version.patch) >= self.oldest_server {
            return Ok(());
        }

        let origin = &self.files.origin;
        let message = format!(
            "the server {origin} runs workban {version}, which is older than this workban {VERSION}"
        );
        Err(Error::new(message).hint(format!(
            "ask whoever runs the server to upgrade it to {OLDEST_SERVER} or later"
        )))
    }

    fn refuse_redirect(&self, response: &Response) -> Result<()> {
        if response.status().is_redirection()
            && let Some(location) = header(response, LOCATION.as_str())
        {
            let origin = &self.files.origin;
            let message =
                format!("{origin} redirects to {location}, and a token follows no redirect");
            let hint = "set `server` to the final address, and log in there";
            return Err(Error::new(message).hint(hint));
        }
        Ok(())
    }

    /// Reads the version header. A response without one comes from a proxy or another program.
    fn server_version(&self, response: &Response) -> Result<Version> {
        if let Some(value) = header(response, VERSION_HEADER)
            && let Ok(version) = value.parse()
        {
            return Ok(version);
        }

        let content = match header(response, CONTENT_TYPE.as_str()) {
            Some(media_type) if media_type.contains("html") => " with an HTML page",
            _ => "",
        };
        let origin = &self.files.origin;
        let status = response.status();
        let message = format!("{origin} answered {status}{content}, but not as workban does");

        // This is no `Unauthorized`: the token was never looked at, so a new login would not help.
        if matches!(status.as_u16(), 401 | 403 | 407) {
            let message = format!("{message}: a gateway or proxy in between refuses the request");
            return Err(Error::new(message).hint("ask whoever runs it to let `/api/v1` through"));
        }
        Err(Error::new(message).hint("check the address, and the proxy in front of the server"))
    }

    fn read_body(&self, response: Response) -> Result<String> {
        let origin = &self.files.origin;

        // Reading one byte more than the limit shows whether the body goes beyond it.
        let mut body = String::new();
        response
            .take(MAX_RESPONSE_BYTES as u64 + 1)
            .read_to_string(&mut body)
            .map_err(|cause| {
                Error::new(format!("the answer of {origin} broke off")).because(cause)
            })?;

        if body.len() > MAX_RESPONSE_BYTES {
            let mebibytes = MAX_RESPONSE_BYTES >> 20;
            let message = format!("the answer of {origin} is over {mebibytes} MiB");
            return Err(Error::new(message));
        }
        Ok(body)
    }

    /// Rebuilds the server's error, so that it reads as it would on a local board.
    fn error_from(&self, status: StatusCode, body: &str) -> Error {
        let origin = &self.files.origin;
        let details = serde_json::from_str(body).map(|ErrorBody { error, .. }| error);

        if status == StatusCode::UNAUTHORIZED {
            let mut message = format!("{origin} rejected the token");
            if let Ok(details) = details {
                let cause = text::one_line(&details.message, MAX_MESSAGE_BYTES);
                message = format!("{message}: {cause}");
            }
            return self.files.login_error(message);
        }

        let Ok(details) = details else {
            return Error::new(format!("{origin} answered {status}"))
                .hint("look for the cause in the server's log");
        };

        let kind = api::error_of_status(status.as_u16());
        let mut error = Error::of(kind, text::one_line(&details.message, MAX_MESSAGE_BYTES));
        for hint in details.hints.iter().take(MAX_HINTS) {
            error = error.hint(text::one_line(hint, MAX_HINT_BYTES));
        }
        error
    }

    pub(super) fn parse<T: DeserializeOwned>(&self, body: &str) -> Result<T> {
        serde_json::from_str(body).map_err(|cause| {
            let origin = &self.files.origin;
            Error::new(format!("cannot read the answer of {origin}"))
                .because(cause)
                .hint("compare the versions with `workban doctor`")
        })
    }
}

/// Adds each field of a JSON object to the query string, except those that are null.
fn append_query(url: &mut Url, query: Value) {
    let Value::Object(fields) = query else {
        return;
    };

    for (name, value) in fields {
        let value = match value {
            Value::Null => continue,
            Value::String(text) => text,
            other => other.to_string(),
        };
        url.query_pairs_mut().append_pair(&name, &value);
    }
}

/// A header's value as one short, printable line.
fn header(response: &Response, name: &str) -> Option<String> {
    let value = response.headers().get(name)?.to_str().ok()?;
    Some(text::one_line(value, MAX_HEADER_BYTES))
}
