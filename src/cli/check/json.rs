//! The output of `check --format json`.

use std::path::Path;

use serde::Serialize;

use crate::VERSION;
use crate::base::error::Error;
use crate::reconcile::CheckReport;
use crate::reconcile::plan::Blocker;

#[derive(Serialize)]
pub struct Report {
    clean: bool,
    version: &'static str,
    lock: &'static str,
    parts: Vec<Part>,
    /// What `--strict` has found besides the parts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<String>,
}

#[derive(Serialize)]
struct Part {
    #[serde(rename = "part")]
    name: String,
    path: String,
    status: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ignored: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Report {
    pub fn of(report: &CheckReport) -> Self {
        let mut parts = Vec::new();
        for checked in report.parts() {
            let planned = checked.planned;
            parts.push(Part {
                name: planned.part.name.clone(),
                path: planned.part.path.clone(),
                status: planned.status.name(),
                ignored: checked.is_ignored,
                reason: planned.blocker.as_ref().map(Blocker::describe),
            });
        }

        Self {
            clean: report.is_clean(),
            version: VERSION,
            lock: report.lock_state().name(),
            parts,
            faults: report.other_faults(),
        }
    }
}

/// The report of `--recursive`.
#[derive(Serialize)]
pub struct FleetReport {
    clean: bool,
    repos: Vec<FleetRepo>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FleetRepo {
    Checked {
        path: String,
        #[serde(flatten)]
        report: Report,
    },
    Failed {
        path: String,
        clean: bool,
        error: String,
    },
}

impl Default for FleetReport {
    fn default() -> Self {
        Self {
            clean: true,
            repos: Vec::new(),
        }
    }
}

impl FleetReport {
    pub fn add(&mut self, path: &Path, report: &CheckReport) {
        self.clean &= report.is_clean();
        self.repos.push(FleetRepo::Checked {
            path: path.display().to_string(),
            report: Report::of(report),
        });
    }

    pub fn add_error(&mut self, path: &Path, error: &Error) {
        self.clean = false;
        self.repos.push(FleetRepo::Failed {
            path: path.display().to_string(),
            clean: false,
            error: error.in_one_line(),
        });
    }
}
