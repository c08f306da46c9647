//! The result of one of `doctor`'s checks. Both `doctor` and the agents make them.

use serde::Serialize;

use crate::base::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    Warn,
    Fail,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub status: Severity,
    pub message: String,
    /// The command or step that fixes it. It is empty if all is well.
    pub fix: String,
}

/// A finding under the id of the check that made it.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub id: String,
    #[serde(flatten)]
    pub finding: Finding,
}

impl Finding {
    pub fn ok(message: impl Into<String>) -> Self {
        Self::new(Severity::Ok, message, "")
    }

    pub fn warn(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::new(Severity::Warn, message, fix)
    }

    pub fn fail(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::new(Severity::Fail, message, fix)
    }

    /// Turns a failure into a warning.
    pub fn at_most_a_warning(mut self) -> Self {
        if self.status == Severity::Fail {
            self.status = Severity::Warn;
        }
        self
    }

    fn new(status: Severity, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            fix: fix.into(),
        }
    }
}

impl From<&Error> for Finding {
    fn from(error: &Error) -> Self {
        if error.hints.is_empty() {
            Self::fail(&error.message, "fix that, then run `workban doctor` again")
        } else {
            Self::fail(&error.message, error.hints.join("; "))
        }
    }
}

/// The checks of one run, in the order in which they are shown.
#[derive(Debug, Default, Serialize)]
pub struct Checks(Vec<Check>);

impl Checks {
    /// Adds a check. One that does not apply here has no finding, and is left out.
    pub fn add(&mut self, id: impl Into<String>, finding: impl Into<Option<Finding>>) {
        if let Some(finding) = finding.into() {
            let id = id.into();
            self.0.push(Check { id, finding });
        }
    }

    /// Returns the finding of the first of these checks that has failed.
    pub fn first_failure(&self, ids: &[&str]) -> Option<&Finding> {
        for check in &self.0 {
            if check.finding.status == Severity::Fail && ids.contains(&check.id.as_str()) {
                return Some(&check.finding);
            }
        }
        None
    }

    pub fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    pub fn all(&self) -> &[Check] {
        &self.0
    }

    pub fn count(&self, status: Severity) -> usize {
        self.0
            .iter()
            .filter(|check| check.finding.status == status)
            .count()
    }
}
