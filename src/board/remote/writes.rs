//! Sends writes, so that each is carried out once although it may have to be sent several times.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use reqwest::blocking::RequestBuilder;
use reqwest::header::CONTENT_TYPE;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::connection::Connection;
use super::retry::{self, Failure};
use super::unconfirmed::UnconfirmedWrite;
use crate::base::crypto;
use crate::base::error::{Error, Kind, Result};
use crate::base::state_dir::StateDir;
use crate::board::api::KEY_HEADER;

const LOOK_FIRST: &str = "look at the board before you run the command again";
const SAFE_TO_REPEAT: &str = "the same command is safe to run again within an hour: it counts once";

/// One write, on its way to the server.
struct Write<'a> {
    connection: &'a Connection,
    /// Makes the request anew for each try.
    request: &'a dyn Fn() -> Result<RequestBuilder>,
    key: &'a str,
    /// How long each try may take. Without this, all tries share the connection's timeout.
    time_per_try: Option<Duration>,
    may_have_arrived: bool,
}

impl Connection {
    /// Sends `body` as JSON, and parses the JSON response.
    pub fn post<T: DeserializeOwned>(&self, route: &[&str], body: &impl Serialize) -> Result<T> {
        let key = crypto::random_hex()?;
        let response = self.post_json(route, body, &key, LOOK_FIRST)?;
        self.parse(&response)
    }

    /// The same as [`Self::post`] for a write that adds something, which must not happen twice even
    /// if the command fails and is run again. Its key waits in `state_dir` until it is confirmed.
    pub fn post_addition<T: DeserializeOwned>(
        &self,
        route: &[&str],
        body: &impl Serialize,
        state_dir: &StateDir,
    ) -> Result<T> {
        let request = format!("{} {}", self.url(route), json!(body));
        let unconfirmed = match UnconfirmedWrite::begin(state_dir, &request, Timestamp::now()) {
            Ok(unconfirmed) => unconfirmed,
            // An agent's sandbox may forbid the file, or the same command may be running already.
            Err(error) => {
                log::debug!("the key of this write is not kept: {error}");
                return self.post(route, body);
            }
        };

        let response = self.post_json(route, body, &unconfirmed.key, SAFE_TO_REPEAT)?;
        let result = self.parse(&response)?;
        unconfirmed.confirm();
        Ok(result)
    }

    /// Sends a write that may take long. It is tried again only if it fails early.
    pub(super) fn post_large<T: DeserializeOwned>(
        &self,
        request: &dyn Fn() -> Result<RequestBuilder>,
        timeout: Duration,
    ) -> Result<T> {
        let key = crypto::random_hex()?;
        let mut write = Write::new(self, request, &key);
        write.time_per_try = Some(timeout);
        self.parse(&write.send(LOOK_FIRST)?)
    }

    fn post_json(
        &self,
        route: &[&str],
        body: &impl Serialize,
        key: &str,
        advice: &str,
    ) -> Result<String> {
        let request = || {
            let request = self.client.post(self.url(route));
            let request = request.header(CONTENT_TYPE, "application/json");
            Ok(request.body(json!(body).to_string()))
        };
        Write::new(self, &request, key).send(advice)
    }
}

impl<'a> Write<'a> {
    fn new(
        connection: &'a Connection,
        request: &'a dyn Fn() -> Result<RequestBuilder>,
        key: &'a str,
    ) -> Self {
        Self {
            connection,
            request,
            key,
            time_per_try: None,
            may_have_arrived: false,
        }
    }

    /// `advice` is for the case that the outcome stays open.
    fn send(mut self, advice: &str) -> Result<String> {
        let deadline = self.connection.deadline();
        let result = retry::until(deadline, || self.try_once(deadline));
        result.map_err(|error| self.explain(error, advice))
    }

    fn try_once(&mut self, deadline: Instant) -> Result<String, Failure> {
        self.connection.check_server(deadline)?;

        let request = (self.request)()?.header(KEY_HEADER, self.key);
        let timeout = self.timeout(deadline);
        self.connection
            .send_once(request, timeout)
            .inspect_err(|failure| self.may_have_arrived |= failure.may_have_arrived)
    }

    fn timeout(&self, deadline: Instant) -> Duration {
        if let Some(timeout) = self.time_per_try {
            return timeout;
        }

        let time_left = retry::time_until(deadline);
        if !self.may_have_arrived {
            // A reply can also be lost without a sign, so some time is kept for another try.
            return time_left * 2 / 3;
        }
        time_left
    }

    fn explain(&self, mut error: Error, advice: &str) -> Error {
        // If the board itself has turned the write down, it has no earlier result for the key.
        let is_boards_answer = matches!(
            error.kind,
            Kind::Refused | Kind::Invalid | Kind::NotFound | Kind::Forbidden
        );
        if !self.may_have_arrived || is_boards_answer {
            return error;
        }

        error
            .message
            .push_str("; the request may have been carried out");
        error.hint(advice)
    }
}
