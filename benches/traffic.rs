//! The requests that sessions and open pages send to a server, and how often they send them.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::boards::response_id;
use crate::team::Server;

const PROJECT: &str = "projects/shop";

/// The guard remembers a running task for this long, so no session with one asks more often.
const GUARD_CACHE: Duration = Duration::from_secs(20);
/// A turn reports `working` when it begins, and `waiting` and its usage when it ends.
const TURN: Duration = Duration::from_mins(2);
const RESPONSES_PER_TURN: u32 = 10;
const TASK_CHANGE: Duration = Duration::from_mins(10);
const SESSION_START: Duration = Duration::from_mins(30);
const PAGE_POLL: Duration = Duration::from_secs(2);
/// This is prime, so the probes do not fall into step with the other requests.
const HEALTH_PROBE: Duration = Duration::from_millis(97);

#[derive(Clone, Copy)]
pub enum Kind {
    Standing,
    StateReport,
    UsageReport,
    TaskChange,
    Briefing,
    PagePoll,
    Health,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Standing,
        Self::StateReport,
        Self::UsageReport,
        Self::TaskChange,
        Self::Briefing,
        Self::PagePoll,
        Self::Health,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Standing => "The guard's question",
            Self::StateReport => "A state report",
            Self::UsageReport => "A usage report",
            Self::TaskChange => "A change of a task",
            Self::Briefing => "A briefing",
            Self::PagePoll => "An open page",
            Self::Health => "`health`",
        }
    }
}

/// The sessions and pages of one project. Session `sN` has task N running.
pub struct Traffic<'a> {
    server: &'a Server,
    sessions: u32,
    /// The sessions send as often as this many times their number would.
    load: u32,
    /// The revision that each open page shows.
    pages: Vec<AtomicU64>,
}

impl<'a> Traffic<'a> {
    pub fn new(server: &'a Server, sessions: u32, pages: u32) -> Self {
        Self {
            server,
            sessions,
            load: 1,
            pages: (0..pages).map(|_| AtomicU64::new(0)).collect(),
        }
    }

    /// Multiplies the sessions' requests. The pages stay as they are.
    pub fn times(self, load: u32) -> Self {
        Self { load, ..self }
    }

    /// The time between two requests of a kind, from all senders together.
    pub fn interval(&self, kind: Kind) -> Duration {
        let sessions = self.sessions * self.load;
        match kind {
            Kind::Standing => GUARD_CACHE / sessions,
            Kind::StateReport => TURN / 2 / sessions,
            Kind::UsageReport => TURN / sessions,
            Kind::TaskChange => TASK_CHANGE / sessions,
            Kind::Briefing => SESSION_START / sessions,
            Kind::PagePoll => PAGE_POLL / u32::try_from(self.pages.len()).unwrap(),
            Kind::Health => HEALTH_PROBE,
        }
    }

    /// Sends the request of a kind that has this index, and checks the answer.
    pub fn send(&self, kind: Kind, index: u32) -> io::Result<()> {
        let task = index % self.sessions + 1;
        let session = format!("s{task}");
        let now = Timestamp::now();

        match kind {
            Kind::Standing => {
                let route = format!("{PROJECT}/standing?session={session}");
                expect(&self.server.get(&route)?, &format!(r#""running":{task},"#))
            }
            Kind::StateReport => {
                let state = ["waiting", "working"][index as usize % 2];
                let report = json!({"session": session, "state": state, "at": now});
                expect(&self.post("states", "", &report)?, "{")
            }
            Kind::UsageReport => {
                let report = json!({"session": session, "spends": spends(index, now)});
                expect(&self.post("usage", "", &report)?, "{")
            }
            Kind::TaskChange => {
                let key = format!("Idempotency-Key: {}\r\n", response_id((index, now)));
                let start = json!({"action": "start", "actor": {"session": session}});
                let changed = self.post(&format!("tasks/{task}/changes"), &key, &start)?;
                expect(&changed, r#""status":"in-progress""#)
            }
            Kind::Briefing => {
                let route = format!("{PROJECT}/briefing?session={session}&work_tree=/shop");
                expect(&self.server.get(&route)?, &format!(r#""Task {task}""#))
            }
            Kind::PagePoll => self.poll(&self.pages[index as usize % self.pages.len()]),
            Kind::Health => expect(&self.server.get("health")?, "ok"),
        }
    }

    fn post(&self, route: &str, headers: &str, body: &Value) -> io::Result<String> {
        self.server
            .post(&format!("{PROJECT}/{route}"), headers, body)
    }

    fn poll(&self, shown_revision: &AtomicU64) -> io::Result<()> {
        let shown = shown_revision.load(Ordering::Relaxed);
        let route = format!("{PROJECT}/columns?revision={shown}");
        let columns = self.server.get(&route)?;

        // The answer is empty if nothing has changed. Parsing all of it would cost the server CPU.
        if let Some((_before, rest)) = columns.split_once(r#""revision":"#) {
            let digits = rest.split([',', '}']).next().unwrap_or_default();
            let revision = digits.parse().map_err(io::Error::other)?;
            shown_revision.store(revision, Ordering::Relaxed);
        }
        Ok(())
    }
}

fn expect(body: &str, wanted: &str) -> io::Result<()> {
    if !body.contains(wanted) {
        return Err(io::Error::other(format!("no {wanted} in {body}")));
    }
    Ok(())
}

/// The responses of one usage report. Their ids are new, so the server has to store each.
pub fn spends(index: u32, now: Timestamp) -> Vec<Value> {
    let mut spends = Vec::new();
    for part in 1..=RESPONSES_PER_TURN {
        spends.push(json!({
            "id": response_id((index, part, now)), "model": "m", "at": now,
            "input": 9, "output": 9, "cache_read": 9, "cache_write": 9,
        }));
    }
    spends
}
