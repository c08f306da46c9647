//! A team's server for a benchmark, and raw requests to it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::world::{Job, World};

const LIMITED_TOKENS: usize = 30;
const LIMITS: &str = "--project shop --project site --project api --expires 90d";

/// The process is killed when this is dropped.
pub struct Server {
    process: Child,
    address: String,
    /// It has no limits, as an import into any project needs.
    token: String,
    /// The requests use these in turn. Each is limited to a few projects, and expires.
    limited_tokens: Vec<String>,
    request_count: AtomicUsize,
}

impl Server {
    /// Starts a server, logs in to it, and points the world's repo at it.
    pub fn start(world: &World) -> Self {
        let token = world.run(&Job::workban("token create dev"));
        let create_limited = Job::workban(&format!("token create dev {LIMITS}"));
        let limited_tokens = (0..LIMITED_TOKENS)
            .map(|_| world.run(&create_limited).trim().to_owned())
            .collect();

        let mut process = world
            .command(&Job::workban("serve --listen 127.0.0.1:0"))
            .stdout(Stdio::piped())
            .stderr(File::create(world.path("log")).unwrap())
            .spawn()
            .unwrap();

        let mut first_line = String::new();
        let stdout = process.stdout.take().unwrap();
        BufReader::new(stdout).read_line(&mut first_line).unwrap();
        let url = first_line.trim().trim_start_matches("Listening on ");

        let server = Self {
            process,
            address: url.trim_start_matches("http://").to_owned(),
            token: token.trim().to_owned(),
            limited_tokens,
            request_count: AtomicUsize::new(0),
        };
        world.write("token", &token);
        world.run(&Job::workban(&format!("login {url} --token-stdin")).with_stdin("token"));
        world.run(&Job::workban(&format!("init --server {url}")));
        server
    }

    /// The most resident memory that the server has had so far. Only Linux tells that.
    pub fn peak_mebibytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let (_before, rest) = status.split_once("VmHWM:").unwrap();

        let kibibytes: f64 = rest.split_whitespace().next().unwrap().parse().unwrap();
        kibibytes / 1024.0
    }

    /// Starts counting the peak anew from the memory that the server has now.
    pub fn reset_peak(&self) {
        fs::write(format!("/proc/{}/clear_refs", self.process.id()), "5").unwrap();
    }

    pub fn get(&self, route: &str) -> io::Result<String> {
        self.send("GET", route, &self.next_authorization(), 0, io::empty())
    }

    /// `headers` are whole lines, each with its line break.
    pub fn post(&self, route: &str, headers: &str, body: &Value) -> io::Result<String> {
        let body = body.to_string();
        let headers = self.next_authorization() + headers;
        self.send("POST", route, &headers, body.len() as u64, body.as_bytes())
    }

    pub fn post_file(&self, route: &str, path: &Path) -> io::Result<String> {
        let file = File::open(path)?;
        let headers = authorization(&self.token);
        self.send("POST", route, &headers, file.metadata()?.len(), file)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    fn next_authorization(&self) -> String {
        let count = self.request_count.fetch_add(1, Ordering::Relaxed);
        authorization(&self.limited_tokens[count % LIMITED_TOKENS])
    }

    /// Sends a request on a connection of its own. Returns the body if the status is a success.
    fn send(
        &self,
        method: &str,
        route: &str,
        headers: &str,
        length: u64,
        body: impl Read,
    ) -> io::Result<String> {
        let head = format!(
            "{method} /api/v1/{route} HTTP/1.0\r\n\
             Content-Type: application/json\r\n\
             Content-Length: {length}\r\n\
             {headers}\r\n"
        );

        let mut stream = io::BufWriter::new(TcpStream::connect(&self.address)?);
        io::copy(&mut head.as_bytes().chain(body), &mut stream)?;
        stream.flush()?;

        let response = io::read_to_string(stream.get_ref())?;
        match response.split_once("\r\n\r\n") {
            Some((head, body)) if head.starts_with("HTTP/1.0 2") => Ok(body.to_owned()),
            _ => Err(io::Error::other(response)),
        }
    }
}

fn authorization(token: &str) -> String {
    format!("Authorization: Bearer {token}\r\n")
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
