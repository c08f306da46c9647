//! Servers on loopback for the tests: workban's own, and a stand-in that answers as a test says.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::world::{Call, World};

/// A workban process that serves HTTP. It is killed when this is dropped.
pub struct Running {
    pub child: Child,
    /// The URL that it printed.
    pub url: String,
}

impl Running {
    /// Starts `call`, and waits for its first line of output, which ends in its URL.
    pub fn start(mut call: Call) -> Self {
        let command = &mut call.0;
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();

        let mut first_line = String::new();
        let stdout = child.stdout.as_mut().unwrap();
        BufReader::new(stdout).read_line(&mut first_line).unwrap();

        let url_start = first_line.find("http://").unwrap();
        let url = first_line[url_start..].trim().to_owned();
        Self { child, url }
    }

    /// Starts a team's server, whose data directory is `../server`.
    pub fn serve(world: &World, address: &str) -> Self {
        let call = world.workban("serve --data ../server --listen");
        Self::start(call.args(address))
    }

    /// The `HOST:PORT` of its URL.
    pub fn address(&self) -> &str {
        let without_scheme = self.url.trim_start_matches("http://");
        without_scheme.split('/').next().unwrap()
    }

    /// Sends a request such as `GET /api/v1/user`, and returns the response with its headers.
    pub fn ask(&self, method_and_path: &str, token: &str, body: &str) -> String {
        let address = self.address();
        let length = body.len();
        let request = format!(
            "{method_and_path} HTTP/1.0\r\n\
             Host: {address}\r\n\
             Authorization: Bearer {token}\r\n\
             Content-Type: application/json\r\n\
             Content-Length: {length}\r\n\
             \r\n\
             {body}"
        );
        exchange(address, &request)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Some tests have ended the process already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Sends raw HTTP, and returns whatever arrives before the connection closes.
///
/// Errors are ignored, because tests kill servers and send bodies that a server refuses to read.
pub fn exchange(address: &str, request: &str) -> String {
    let Ok(mut stream) = TcpStream::connect(address) else {
        return String::new();
    };

    let mut response = Vec::new();
    let _ = stream.write_all(request.as_bytes());
    let _ = stream.read_to_end(&mut response);
    String::from_utf8_lossy(&response).into_owned()
}

/// A server that records each request, and answers it with the bytes that a test makes of it.
pub struct StandIn {
    pub url: String,
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    /// The server runs until the test process ends.
    pub fn start(respond: impl Fn(&str) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));

        let recorded = Arc::clone(&requests);
        let respond = Arc::new(respond);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read_request(&stream);
                recorded.lock().unwrap().push(request.clone());

                // Each response has a thread, so one that never comes does not hold up the next.
                let respond = Arc::clone(&respond);
                thread::spawn(move || stream.write_all(&respond(&request)));
            }
        });

        Self { url, requests }
    }

    /// How many of the requests so far contain `text`.
    pub fn count(&self, text: &str) -> usize {
        let requests = self.requests.lock().unwrap();
        requests
            .iter()
            .filter(|request| request.contains(text))
            .count()
    }
}

/// Reads a request with its headers and body, or as much of it as the client sends.
fn read_request(stream: &TcpStream) -> String {
    let mut reader = BufReader::new(stream);
    let mut request = String::new();
    let mut body_length = 0;

    loop {
        let mut line = String::new();
        let _ = reader.read_line(&mut line);
        request.push_str(&line);

        if line.trim().is_empty() {
            break;
        }
        if let Some(length) = line.strip_prefix("content-length: ") {
            body_length = length.trim().parse().unwrap();
        }
    }

    let _ = reader.take(body_length).read_to_string(&mut request);
    request
}

/// Builds a raw response. `head` is a status such as `200 OK`, followed by any headers.
pub fn response(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let length = body.len();
    let head = format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");

    [head.as_bytes(), body].concat()
}

/// The head of a response with `status`, as a workban server of this version sends it.
pub fn own_head(status: &str) -> String {
    format!("{status}\r\nWorkban-Version: {}", workban::VERSION)
}
