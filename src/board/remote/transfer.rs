//! Downloads and uploads an export, and uploads other large bodies.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use reqwest::blocking::{Body, Response};
use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::connection::{Connection, NO_QUERY};
use super::retry;
use crate::base::error::{Error, Kind, Result};
use crate::base::http;
use crate::board::api::{EXPORT_MEDIA_TYPE, Identity, Imported};
use crate::board::spool::{self, CHUNK_BYTES, Export, Spool};

/// How long the server may stay silent. It writes a whole export before it sends the first byte.
const SILENCE_TIMEOUT: Duration = Duration::from_mins(10);
/// An import gets a further second for this many bytes, to be uploaded and stored.
const SLOWEST_BYTES_PER_SECOND: u64 = 100_000;
/// The last line of an export is shorter than this.
const MAX_END_LINE_BYTES: u64 = 200;

impl Connection {
    pub fn download_export(&self, route: &[&str]) -> Result<Export> {
        // A client's timeout counts for each read, where a request's would count for all of them.
        let url = self.url(route);
        let client = http::client(&url, Policy::none(), SILENCE_TIMEOUT, &self.files.network)?;

        let response = retry::until(self.deadline(), || self.open(client.get(url.clone())))?;
        self.receive(response)
    }

    fn receive(&self, response: Response) -> Result<Export> {
        let broke_off = |cause: io::Error| {
            let origin = &self.files.origin;
            Error::new(format!("the export from {origin} broke off"))
                .because(cause)
                .hint("run `workban export` again")
        };

        let mut spool = Spool::in_temp_directory();
        let mut body = BufReader::with_capacity(CHUNK_BYTES, response);
        spool.append_all(&mut body, broke_off)?;
        let mut export = spool.finish()?;

        // Behind a proxy that drops the length, a cut would look like the end.
        if !has_end_line(&mut export).map_err(spool::unreadable)? {
            return Err(broke_off(io::Error::other("it has no `end` line")));
        }
        Ok(export)
    }

    pub fn upload_export(&self, project: &str, export: Export) -> Result<Imported> {
        // A server that rejects the token hangs up during the upload, which would hide its answer.
        let Identity { grant, .. } = self.get(&["user"], NO_QUERY)?;
        grant.check_project(project)?;
        grant.check_write()?;

        let size = export.size;
        let export = Arc::new(Mutex::new(export));
        let request = || {
            let upload = Upload::from_start(&export).map_err(spool::unreadable)?;
            let request = self.client.post(self.url(&["projects", project, "import"]));
            let request = request.header(CONTENT_TYPE, EXPORT_MEDIA_TYPE);
            Ok(request.body(Body::sized(upload, size)))
        };

        let upload_time = Duration::from_secs(size / SLOWEST_BYTES_PER_SECOND);
        self.post_large(&request, SILENCE_TIMEOUT + upload_time)
            .map_err(advise)
    }

    /// As [`Self::post`], with more time for a body of many megabytes, as a tracker's export has.
    pub fn post_bulk<T: DeserializeOwned>(
        &self,
        route: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        let text = serde_json::to_string(body).expect("a body has string keys");
        let upload_time = Duration::from_secs(text.len() as u64 / SLOWEST_BYTES_PER_SECOND);
        if upload_time.is_zero() {
            return self.post(route, body);
        }

        let request = || {
            let request = self.client.post(self.url(route));
            let request = request.header(CONTENT_TYPE, "application/json");
            Ok(request.body(text.clone()))
        };
        self.post_large(&request, retry::time_until(self.deadline()) + upload_time)
    }
}

/// Adds what the user has to know about an import that failed on the server or on the way.
fn advise(error: Error) -> Error {
    if error.kind != Kind::Failure {
        return error;
    }
    error.hint(
        "a server finishes an import that has reached it; `workban task list` shows if it has",
    )
}

/// The body of one try. A request owns its body, so the tries share the export.
struct Upload(Arc<Mutex<Export>>);

impl Upload {
    fn from_start(export: &Arc<Mutex<Export>>) -> io::Result<Self> {
        let mut locked = export.lock().unwrap_or_else(PoisonError::into_inner);
        locked.content.rewind()?;
        Ok(Self(Arc::clone(export)))
    }
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut locked = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        locked.content.read(buffer)
    }
}

fn has_end_line(export: &mut Export) -> io::Result<bool> {
    let tail_start = export.size.saturating_sub(MAX_END_LINE_BYTES);
    let mut tail = Vec::new();
    export.content.seek(SeekFrom::Start(tail_start))?;
    export.content.read_to_end(&mut tail)?;
    export.content.rewind()?;

    let tail = String::from_utf8_lossy(&tail);
    let last_line = tail.lines().last().unwrap_or_default();
    let record: Value = serde_json::from_str(last_line).unwrap_or_default();
    Ok(record["type"] == "end")
}
