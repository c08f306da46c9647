//! Builds the HTTP client for the board's server and the release feed, and words its errors.
//!
//! The client honours the proxy variables and trusts the system's certificates and those in
//! `SSL_CERT_FILE`.

use std::error::Error as StdError;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::Certificate;
use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use url::Url;

use crate::base::config::is_loopback;
use crate::base::env::Env;
use crate::base::error::{Error, IoContext, Result, SANDBOX_ADVICE};

const USER_AGENT: &str = concat!("workban/", env!("CARGO_PKG_VERSION"));

/// What the environment says about the way to a server.
#[derive(Clone, Default)]
pub struct Network {
    loopback: LoopbackRoute,
    certificate_file: Option<PathBuf>,
}

impl Network {
    pub fn from_env(env: &Env) -> Self {
        Self {
            loopback: LoopbackRoute::from_env(env),
            certificate_file: env.path("SSL_CERT_FILE"),
        }
    }

    /// The same, except that plain HTTP to this machine passes through no proxy.
    pub fn with_direct_loopback(self) -> Self {
        Self {
            loopback: LoopbackRoute::Direct,
            ..self
        }
    }

    fn skips_proxies(&self, url: &Url) -> bool {
        is_plain_loopback(url) && self.loopback == LoopbackRoute::Direct
    }

    /// The `HOST:PORT` of the proxy through which a request to `url` travels.
    fn proxy_for(&self, url: &Url) -> Option<String> {
        if self.skips_proxies(url) {
            return None;
        }
        // The client asks the same matcher, which leaves the proxy's password out of this address.
        let proxy = Matcher::from_system().intercept(&url.as_str().parse().ok()?)?;
        Some(proxy.uri().authority()?.to_string())
    }
}

fn is_plain_loopback(url: &Url) -> bool {
    url.scheme() == "http" && is_loopback(url)
}

/// How a plain HTTP request to this machine travels.
///
/// A proxy on another machine could not reach this machine's loopback, and it could read the token.
/// A proxy on this machine is safe, and inside an agent's sandbox it may be the only way out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum LoopbackRoute {
    #[default]
    Direct,
    LocalProxy,
}

impl LoopbackRoute {
    /// Chooses the proxy only if one is set for plain HTTP, and all that are set are local.
    fn from_env(env: &Env) -> Self {
        let mut route = Self::Direct;
        for proxy in env.http_proxies() {
            if !is_local_proxy(proxy) {
                return Self::Direct;
            }
            route = Self::LocalProxy;
        }
        route
    }
}

/// Whether the value of a proxy variable names this machine. Its scheme may be anything, or absent.
fn is_local_proxy(proxy: &str) -> bool {
    let address = match proxy.split_once("://") {
        Some((_scheme, address)) => address,
        None => proxy,
    };

    match Url::parse(&format!("http://{address}")) {
        Ok(url) => is_loopback(&url),
        Err(_) => false,
    }
}

/// Builds a client for requests to the origin of `url`.
///
/// The client is leaked on purpose. Dropping it waits for any name lookup that is still running,
/// so a hook would overrun its time even though its request has timed out.
pub fn client(
    url: &Url,
    redirects: Policy,
    timeout: Duration,
    network: &Network,
) -> Result<&'static Client> {
    install_tls_provider();

    let mut builder = Client::builder()
        .user_agent(USER_AGENT)
        .redirect(redirects)
        .timeout(timeout);

    if is_plain_loopback(url) {
        // Loading the system's certificates would take longer than the request itself.
        builder = builder.tls_certs_only([]);
    } else if let Some(file) = &network.certificate_file {
        // The verifiers of macOS and Windows do not read the variable themselves.
        builder = builder.tls_certs_merge(read_certificates(file)?);
    }
    if network.skips_proxies(url) {
        builder = builder.no_proxy();
    }

    let client = builder
        .build()
        .map_err(|error| request_error(url, error, network))?;
    Ok(Box::leak(Box::new(client)))
}

fn read_certificates(file: &Path) -> Result<Vec<Certificate>> {
    let hint = "set SSL_CERT_FILE to a file of PEM certificates, or unset it";
    let pem = std::fs::read(file)
        .cannot("read", file)
        .map_err(|error| Error {
            hints: vec![hint.to_owned()],
            ..error
        })?;

    match Certificate::from_pem_bundle(&pem) {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(Error::new(format!("{} holds no certificates", file.display())).hint(hint)),
    }
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but the alternative takes minutes to build"
)]
fn install_tls_provider() {
    // This fails only if an earlier call has installed the provider already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Explains why a request to `url` got no response.
pub fn request_error(url: &Url, cause: reqwest::Error, network: &Network) -> Error {
    // The address stays out of the log, since its query could hold a secret.
    let error = explain(url, &cause, network).with_source(cause.without_url());
    log::debug!("{error:#}");
    error
}

fn explain(url: &Url, error: &reqwest::Error, network: &Network) -> Error {
    let mut target = url.origin().ascii_serialization();
    if let Some(proxy) = network.proxy_for(url) {
        target = format!("{target} through the proxy {proxy}");
    }
    let cannot_reach = |reason| Error::new(format!("cannot reach {target}: {reason}"));

    let cause = root_cause(error);
    if let Some(rustls::Error::InvalidCertificate(_)) = cause.downcast_ref() {
        return cannot_reach(format!("its certificate is not trusted ({cause})"))
            .hint("if your own authority signed it, set SSL_CERT_FILE to that one's certificate");
    }
    if error.is_timeout() {
        return cannot_reach("no answer in time".to_owned());
    }
    if io_error_kind(error) == Some(io::ErrorKind::PermissionDenied) {
        return cannot_reach(cause.to_string()).hint(SANDBOX_ADVICE);
    }
    cannot_reach(cause.to_string())
}

/// Whether the other side refused or dropped the connection, as a server does while it restarts.
pub fn is_turned_away(error: &reqwest::Error) -> bool {
    use io::ErrorKind::{ConnectionRefused, ConnectionReset, UnexpectedEof};
    matches!(
        io_error_kind(error),
        Some(ConnectionRefused | ConnectionReset | UnexpectedEof)
    )
}

fn io_error_kind(error: &reqwest::Error) -> Option<io::ErrorKind> {
    let cause: &io::Error = root_cause(error).downcast_ref()?;
    Some(cause.kind())
}

/// The innermost cause of `error`. The outer ones say no more than that a request failed.
fn root_cause(error: &reqwest::Error) -> &(dyn StdError + 'static) {
    let mut cause: &(dyn StdError + 'static) = error;
    while let Some(inner) = inner_error(cause) {
        cause = inner;
    }
    cause
}

fn inner_error<'a>(error: &'a (dyn StdError + 'static)) -> Option<&'a (dyn StdError + 'static)> {
    match error.downcast_ref::<io::Error>() {
        // The `source` of an I/O error skips the error that it wraps.
        Some(error) => Some(error.get_ref()?),
        None => error.source(),
    }
}
