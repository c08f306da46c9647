//! The HTTP client. It honours the proxy variables and the system's certificates.

use std::error::Error as _;
use std::time::Duration;

use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use url::Url;

use crate::error::{Error, Result};

/// A client for `url`. It is never dropped, since that would wait for a name lookup that has timed out.
pub fn client(url: &Url, redirects: Policy, timeout: Duration) -> Result<&'static Client> {
    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, but the provider that has it takes minutes to build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("workban/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects)
        .timeout(timeout);
    if url.scheme() == "http" && crate::config::is_loopback(url) {
        // Loading the system's certificates takes longer than the request.
        builder = builder.tls_certs_only([]);
    }
    Ok(Box::leak(Box::new(builder.build().map_err(|error| unreachable(url, &error))?)))
}

/// Names the innermost cause, since the outer ones only say that a request failed.
pub fn unreachable(url: &Url, error: &reqwest::Error) -> Error {
    let innermost = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    let cause = if error.is_timeout() { "no answer in time".into() } else { innermost.unwrap_or(error).to_string() };
    Error::new(format!("cannot reach {}: {cause}", url.origin().ascii_serialization()))
}
