//! The HTTP server. `workban serve` runs it for a team, and `workban board` for a local board.
//!
//! This module starts and stops it. A request comes in through `connections`, passes through
//! `middleware`, then through `auth` if it is for the API, and reaches its handler in `routes`. Any
//! other path is a file in `page`.

mod activity;
mod auth;
mod columns;
mod connections;
mod errors;
mod extract;
mod idempotency;
mod lanes;
mod last_use;
mod limits;
mod middleware;
mod page;
mod people;
mod prices;
mod routes;
mod sessions;
mod signals;
mod site;
#[cfg(test)]
mod tests;
mod transfer;
mod usage;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use socket2::SockRef;

use self::connections::Connections;
use self::limits::Limits;
use self::signals::StopSignals;
pub use self::site::{Owner, Site};
use crate::base::error::{Error, Result};

/// How long the requests that are under way may still take once the server is told to stop.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);
/// How many requests may use the database at once. `lanes` shares these threads out.
const DATABASE_THREADS: usize = 32;
/// How many connections may wait to be accepted. One that finds no room is held up for a second.
const BACKLOG: i32 = 4096;

/// Binds an address that is given as `HOST:PORT`.
pub fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|cause| {
        Error::new(format!("cannot listen on {address}"))
            .because(cause)
            .hint("name a free address as HOST:PORT, such as `--listen 127.0.0.1:8080`")
    })
}

/// Serves `site` until the process gets SIGTERM or Ctrl-C.
///
/// `on_ready` is called once the server takes requests and handles those signals. Whoever waits for
/// its output can therefore stop the server cleanly right away.
pub fn serve(listener: TcpListener, site: Site, on_ready: impl FnOnce()) -> Result<()> {
    serve_until(listener, site, async {
        let mut signals = StopSignals::register()?;
        on_ready();
        signals.wait().await;
        Ok(())
    })
}

/// Serves `site` until `stop` completes. It is first polled when the server takes requests.
pub fn serve_until(
    listener: TcpListener,
    site: Site,
    stop: impl Future<Output = io::Result<()>>,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(DATABASE_THREADS)
        .enable_all()
        .build();

    let router = routes::router(Arc::new(site));
    let limits = Limits::of_process();
    runtime
        .and_then(|runtime| {
            let result = runtime.block_on(run(listener, router, limits, stop));
            // An import may have minutes to go. The next start takes it back.
            runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
            result
        })
        .map_err(|cause| Error::new("the server cannot run").because(cause))
}

async fn run(
    listener: TcpListener,
    router: Router,
    limits: Limits,
    stop: impl Future<Output = io::Result<()>>,
) -> io::Result<()> {
    SockRef::from(&listener).listen(BACKLOG)?;
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;

    let mut connections = Connections::new(router, limits);
    tokio::select! {
        stopped = stop => stopped?,
        never = connections.accept_forever(listener) => match never {},
    }

    // A client that stalls must not keep the server alive, so the wait has a limit.
    let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, connections.close()).await;
    Ok(())
}
