//! Decides whether and when a request that has failed is sent again.

use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use jiff::Timestamp;
use reqwest::StatusCode;
use reqwest::header::{DATE, HeaderMap, HeaderName, RETRY_AFTER};

use crate::base::error::{Error, Result};
use crate::base::http;
use crate::board::api::VERSION_HEADER;

const FIRST_DELAY: Duration = Duration::from_millis(100);
const MAX_DELAY: Duration = Duration::from_secs(1);
/// A try with less time than this would hide the real cause behind a timeout.
const MIN_TRY_TIME: Duration = Duration::from_millis(300);
/// A proxy that answers says that the server will be back, and is asked until the time is up.
/// Without any answer, a command gives up after this many repetitions.
const MAX_UNANSWERED_REPEATS: usize = 4;

/// Why one try of a request has failed.
pub struct Failure {
    pub error: Error,
    pub outlook: Outlook,
    /// Whether the server may have carried the request out all the same.
    pub may_have_arrived: bool,
}

/// Whether another try could go better.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    Final,
    Unanswered,
    /// The answer says to come back, after at least this long.
    Busy(Duration),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            error,
            outlook: Outlook::Final,
            may_have_arrived: false,
        }
    }
}

impl Failure {
    /// A request that got no response.
    pub fn of_transport(error: Error) -> Self {
        let cause = error.source_as::<reqwest::Error>();
        if !cause.is_some_and(reqwest::Error::is_connect) {
            return Self::of_lost_reply(error);
        }

        // A server that restarts refuses connections. A wrong name or certificate stays wrong.
        let is_turned_away = cause.is_some_and(http::is_turned_away);
        let mut failure = Self::from(error);
        if is_turned_away {
            failure.outlook = Outlook::Unanswered;
        }
        failure
    }

    /// The failure of a request that only came before a write, which was therefore not sent.
    pub fn before_the_write(self) -> Self {
        Self {
            may_have_arrived: false,
            ..self
        }
    }

    pub fn of_lost_reply(error: Error) -> Self {
        Self {
            error,
            outlook: Outlook::Unanswered,
            may_have_arrived: true,
        }
    }

    /// A response that reports no success, or that is not workban's.
    pub fn of_response(mut error: Error, status: StatusCode, headers: &HeaderMap) -> Self {
        let wait = retry_after(headers, Timestamp::now());
        let is_temporary = matches!(status.as_u16(), 429 | 502 | 503 | 504);

        let mut outlook = Outlook::Final;
        if is_temporary {
            outlook = Outlook::Busy(wait.unwrap_or_default());
            error = error.hint(match wait {
                Some(wait) => format!("try again in {} s, as it asks", wait.as_secs()),
                None => "try again later".to_owned(),
            });
        }

        let may_have_arrived = match status.as_u16() {
            // The server's own error follows a rollback.
            500 => !headers.contains_key(VERSION_HEADER),
            // Some proxies also answer 503 when the server breaks off, but then they name no time.
            503 => wait.is_none(),
            _ => status.is_server_error() || status.is_success(),
        };
        Self {
            error,
            outlook,
            may_have_arrived,
        }
    }
}

/// Reads `Retry-After`, which holds seconds or a date.
fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let text = |name: HeaderName| headers.get(name)?.to_str().ok();
    let date = |name| parse_date(text(name)?);

    if let Ok(seconds) = text(RETRY_AFTER)?.parse() {
        return Some(Duration::from_secs(seconds));
    }

    // The sender's clock counts, since this machine's may be off.
    let now = date(DATE).unwrap_or(now);
    let wait = date(RETRY_AFTER)?.duration_since(now);
    Some(wait.try_into().unwrap_or_default())
}

fn parse_date(text: &str) -> Option<Timestamp> {
    httpdate::parse_http_date(text).ok()?.try_into().ok()
}

/// Calls `try_once` until it succeeds, fails for good, or has no time left for another try.
pub fn until<T>(deadline: Instant, mut try_once: impl FnMut() -> Result<T, Failure>) -> Result<T> {
    let mut schedule = Schedule::until(deadline);
    loop {
        let failure = match try_once() {
            Ok(value) => return Ok(value),
            Err(failure) => failure,
        };
        let Some(pause) = schedule.pause_after(failure.outlook) else {
            return Err(failure.error);
        };

        log::debug!("trying again in {pause:.1?}: {}", failure.error);
        std::thread::sleep(pause);
    }
}

pub fn time_until(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

/// The pauses between the tries of one request.
struct Schedule {
    delays: ExponentialBackoff,
    deadline: Instant,
    unanswered: usize,
}

impl Schedule {
    fn until(deadline: Instant) -> Self {
        let delays = ExponentialBuilder::new()
            .with_min_delay(FIRST_DELAY)
            .with_max_delay(MAX_DELAY)
            .with_jitter()
            .without_max_times()
            .build();
        Self {
            delays,
            deadline,
            unanswered: 0,
        }
    }

    /// How long to wait before the next try, or `None` if there is to be none.
    fn pause_after(&mut self, outlook: Outlook) -> Option<Duration> {
        let mut pause = self.delays.next()?;
        match outlook {
            Outlook::Final => return None,
            Outlook::Unanswered if self.unanswered == MAX_UNANSWERED_REPEATS => return None,
            Outlook::Unanswered => self.unanswered += 1,
            Outlook::Busy(asked) => pause = pause.max(asked),
        }
        (pause.saturating_add(MIN_TRY_TIME) <= time_until(self.deadline)).then_some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOON: &str = "Tue, 01 Dec 2026 12:00:00 GMT";

    fn seconds_asked(retry: &'static str, date: Option<&'static str>) -> Option<u64> {
        let mut headers = HeaderMap::new();
        headers.insert(RETRY_AFTER, retry.parse().unwrap());
        if let Some(date) = date {
            headers.insert(DATE, date.parse().unwrap());
        }

        let now = parse_date(NOON).unwrap();
        retry_after(&headers, now).map(|wait| wait.as_secs())
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_by_the_senders_clock() {
        let later = "Tue, 01 Dec 2026 12:05:03 GMT";
        assert_eq!(seconds_asked("7", None), Some(7));
        assert_eq!(seconds_asked(later, None), Some(303));
        assert_eq!(
            seconds_asked(later, Some("Tue, 01 Dec 2026 12:05:00 GMT")),
            Some(3)
        );
        assert_eq!(seconds_asked(NOON, Some(later)), Some(0));
        assert_eq!(seconds_asked("soon", None), None);
        assert_eq!(seconds_asked("-1", None), None);
    }

    #[test]
    fn a_pause_is_as_long_as_asked_and_never_reaches_the_deadline() {
        let minute = Duration::from_mins(1);
        let mut schedule = Schedule::until(Instant::now() + 10 * minute);

        assert_eq!(schedule.pause_after(Outlook::Busy(minute)), Some(minute));
        assert!(schedule.pause_after(Outlook::Busy(Duration::ZERO)) >= Some(FIRST_DELAY));
        assert_eq!(schedule.pause_after(Outlook::Busy(10 * minute)), None);
        assert_eq!(schedule.pause_after(Outlook::Busy(Duration::MAX)), None);
        assert_eq!(schedule.pause_after(Outlook::Final), None);
    }
}
