//! Shares the threads that may block between the kinds of request.
//!
//! Each kind has a lane with a few places, and a request waits for its place without a thread. So
//! writes that wait for the one write lock, or many large reads, cannot use up the threads. Those
//! that no lane can take are left to [`blocking`], for the guard's question and the check of tokens.

use tokio::sync::Semaphore;

use super::site::blocking;
use crate::base::error::Result;

pub struct Lane(Semaphore);

pub static READS: Lane = Lane::with_places(4);
/// After a write, every open page reloads. More threads would only fill the CPUs.
pub static PAGES: Lane = Lane::with_places(2);
/// Only one of these writes at a time. The others meanwhile put their results into JSON.
pub static WRITES: Lane = Lane::with_places(2);
/// A report of usage may read a whole year of all projects.
pub static REPORTS: Lane = Lane::with_places(2);
pub static EXPORTS: Lane = Lane::with_places(2);
pub static IMPORTS: Lane = Lane::with_places(2);
/// Reads or writes one chunk of an export's temporary file.
pub static FILES: Lane = Lane::with_places(2);

impl Lane {
    const fn with_places(count: usize) -> Self {
        Self(Semaphore::const_new(count))
    }

    /// Runs `work` on a thread that may block, after the work that came to this lane before it.
    pub async fn run<T: Send + 'static>(
        &'static self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = self.0.acquire().await.expect("a lane is never closed");

        // The thread keeps the place, because it goes on even if the client hangs up.
        blocking(move || {
            let _place = place;
            work()
        })
        .await
    }
}
