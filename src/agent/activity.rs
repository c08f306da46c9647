//! What an agent is doing and what it spends, in terms that hold for every client.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgentState {
    Working,
    NeedsApproval,
    Aborted,
    Waiting,
    Ended,
}

impl AgentState {
    pub const ALL: [Self; 5] = [
        Self::Working,
        Self::NeedsApproval,
        Self::Aborted,
        Self::Waiting,
        Self::Ended,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::NeedsApproval => "needs-approval",
            Self::Aborted => "aborted",
            Self::Waiting => "waiting",
            Self::Ended => "ended",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|state| state.name() == name)
    }
}

/// Token counts. `input` excludes cached tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: i64,
    pub output: i64,
    pub cache_read: i64,
    pub cache_write: i64,
}

impl Tokens {
    /// The most that one count of one response may be. It keeps every sum far from overflow.
    pub const MAX_COUNT: i64 = 1 << 40;

    pub fn counts(self) -> [i64; 4] {
        [self.input, self.output, self.cache_read, self.cache_write]
    }

    pub fn from_counts([input, output, cache_read, cache_write]: [i64; 4]) -> Self {
        Self {
            input,
            output,
            cache_read,
            cache_write,
        }
    }

    pub fn total(self) -> i64 {
        self.counts().into_iter().fold(0, i64::saturating_add)
    }
}

impl std::iter::Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        for tokens in all {
            sum.input = sum.input.saturating_add(tokens.input);
            sum.output = sum.output.saturating_add(tokens.output);
            sum.cache_read = sum.cache_read.saturating_add(tokens.cache_read);
            sum.cache_write = sum.cache_write.saturating_add(tokens.cache_write);
        }
        sum
    }
}

/// What the price of some tokens depends on, beyond their model and their day.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    /// The part of `cache_write` that the cache keeps for an hour.
    pub cache_write_1h: i64,
    /// `fast`, `priority`, `flex` or `batch`. `None` is the standard one.
    pub service_tier: Option<String>,
    /// The region that the request was confined to, such as `us`, if the model's id does not say.
    pub region: Option<String>,
    /// How many searches the vendor ran, each of which has a fee.
    pub web_searches: i64,
    /// Whether the counts add up several requests, so that they do not tell a prompt's length.
    pub summed: bool,
}

/// The tokens of one model response.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spend {
    /// An id that is the same wherever the response is found again, such as in a fork's transcript.
    pub id: String,
    pub model: String,
    /// When the response began. In another session, the same id at another time is another response.
    pub at: Timestamp,
    /// Whether `at` is only the time at which a fork copied the response, so the id alone tells it.
    #[serde(default)]
    pub copied: bool,
    #[serde(flatten)]
    pub tokens: Tokens,
    #[serde(flatten)]
    pub terms: Terms,
}

/// What a client has itself counted for a session so far, with the requests that have no line.
///
/// It goes on from the earlier total after a resume, and from the parent's in a fork.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentTotal {
    /// When the count began. A resume and a fork keep this time.
    pub started_at: Option<Timestamp>,
    /// What it has grown by holds no response before this time, such as those of a killed run.
    #[serde(default)]
    pub since: Option<Timestamp>,
    /// It covers the session's responses up to this time.
    pub at: Timestamp,
    /// The id of the last response before it, by which a fork finds the total that it goes on from.
    pub after: Option<String>,
    /// In a fork that goes on from another session's total, the session of its last copied response.
    #[serde(default)]
    pub parent: Option<String>,
    pub models: Vec<ModelTotal>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelTotal {
    pub model: String,
    #[serde(flatten)]
    pub tokens: Tokens,
    #[serde(flatten)]
    pub terms: Terms,
    /// In US dollars, unless the client does not know the model's price.
    pub cost: Option<f64>,
}
