//! `Outcome`: one way in which a command may end, and the merging that keeps their number small.

use super::state::State;
use crate::guard::partial_text::Text;

/// Beyond this many outcomes, different states are merged into one that knows less.
const MAX_OUTCOMES: usize = 12;
/// With more variables than this, too many outcomes are merged as far as they can be. Those that
/// were kept apart would differ in ever more variables, and each later merge would visit them all.
const MANY_VARIABLES: usize = 128;

/// How the last command ended, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    /// An ordinary program, which is expected to succeed. The commands that its failure would run
    /// are checked too, but the state after its failure is mostly dropped. See `run_and_or`.
    LikelySuccess,
    /// A test such as `grep -q`, for which both answers are normal.
    Either,
    Failure,
    /// `continue` skips the rest of the loop's body.
    Continue,
    /// `break` skips the rest of the loop.
    Break,
    /// `return` skips the rest of the function. It holds whether that succeeds, if that is known.
    Return(Option<bool>),
    /// `exit` skips the rest of the shell.
    Exit,
}

impl Status {
    /// The status of a test whose `answer` may be unknown.
    pub fn of_answer(answer: Option<bool>) -> Self {
        match answer {
            Some(true) => Self::Success,
            Some(false) => Self::Failure,
            None => Self::Either,
        }
    }

    /// Whether the next command in a list runs.
    pub fn continues(self) -> bool {
        !matches!(
            self,
            Self::Continue | Self::Break | Self::Return(_) | Self::Exit
        )
    }

    pub fn may_succeed(self) -> bool {
        matches!(self, Self::Success | Self::LikelySuccess | Self::Either)
    }

    pub fn may_fail(self) -> bool {
        matches!(self, Self::Failure | Self::LikelySuccess | Self::Either)
    }

    /// The status after `!`.
    pub fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            Self::LikelySuccess => Self::Either,
            other => other,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub state: State,
    pub status: Status,
}

impl Outcome {
    pub fn new(state: State, status: Status) -> Self {
        Self { state, status }
    }

    /// The outcomes of a command that can end in just one way.
    pub fn only(state: State, status: Status) -> Vec<Self> {
        vec![Self::new(state, status)]
    }

    /// Whether the evaluation resumes at the same command after both.
    fn resumes_like(&self, other: &Self) -> bool {
        self.status == other.status || (self.status.continues() && other.status.continues())
    }

    fn absorb(&mut self, other: &Self) {
        self.state.widen(&other.state);
        if self.status != other.status {
            self.status = Status::Either;
        }
    }
}

/// Merges the outcomes that have the same state, and any that are over the limit.
pub fn merge(outcomes: Vec<Outcome>) -> Vec<Outcome> {
    if outcomes.len() < 2 {
        return outcomes;
    }

    let merged = merge_beyond(MAX_OUTCOMES, outcomes);
    if merged.len() >= MAX_OUTCOMES && merged[0].state.process.variables.count() > MANY_VARIABLES {
        return merge_beyond(1, merged);
    }
    merged
}

fn merge_beyond(limit: usize, outcomes: Vec<Outcome>) -> Vec<Outcome> {
    let mut merged: Vec<Outcome> = Vec::new();
    for outcome in outcomes {
        let is_full = merged.len() >= limit;
        let partner = merged
            .iter_mut()
            .find(|kept| kept.resumes_like(&outcome) && (is_full || kept.state == outcome.state));
        match partner {
            Some(partner) => partner.absorb(&outcome),
            None => merged.push(outcome),
        }
    }
    merged
}

/// Gives the status `new` to each outcome that has the status `old`.
pub fn replace_status(outcomes: &mut [Outcome], old: Status, new: Status) {
    for outcome in outcomes {
        if outcome.status == old {
            outcome.status = new;
        }
    }
}

/// Lets the outcomes that have returned go on after the function or the sourced file.
pub fn end_function(outcomes: &mut [Outcome]) {
    for outcome in outcomes {
        if let Status::Return(answer) = outcome.status {
            outcome.status = Status::of_answer(answer);
        }
    }
}

/// What is certain of the output, whichever outcome comes true. Those that print nothing are left
/// out, so that `$(cd /tmp/x && pwd)` is a known path.
pub fn common_output(outcomes: &[Outcome]) -> Text {
    let mut common = Text::default();
    for outcome in outcomes {
        match &outcome.state.output {
            Some(output) if common.is_empty() => common = output.clone(),
            Some(output) if !output.is_empty() => common = common.or(output),
            _ => {}
        }
    }
    common
}
