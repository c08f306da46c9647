//! The reconciler: it keeps the files that workban installs equal to those embedded in the binary.
//!
//! Everything that workban installs is a *part*, such as a rule file or a set of hook entries. A
//! *scope* is a place that parts are installed in. For each part of a scope there are three states:
//! what is embedded, what was last written (in the lock file), and what is found on disk.
//!
//! Every operation takes the same steps:
//!
//! 1. `snapshot` reads the scope's files into a value.
//! 2. `plan` compares the three states, which gives each part a status.
//! 3. `policy` decides for each part whether it may be rewritten now.
//! 4. `draft` turns those decisions into `changes`: the new text of each file.
//! 5. `apply` writes the changes.
//!
//! Only the last step writes. If there is something to write, `run` takes the run lock and repeats
//! the first four, since another process may have done the work meanwhile.
//!
//! The operations are [`check`], [`init`], [`sync`], [`repair`] and [`uninstall`]; each is one call
//! that returns a report.

mod apply;
mod authorship;
mod backups;
pub mod changes;
mod check;
mod displaced;
mod draft;
pub mod edit;
mod init;
mod links;
pub mod lock;
pub mod messages;
pub mod parts;
pub mod plan;
pub mod policy;
mod repair;
mod run;
mod scope;
mod snapshot;
#[cfg(test)]
mod tests;
mod uninstall;

pub use self::check::{CheckReport, CheckedPart, LockState, Strictness, check};
pub use self::init::{InitRequest, awaits_first_init, init};
pub use self::repair::{repair, sync};
pub use self::run::{HeldBack, Mode, Report};
pub use self::scope::{Scope, ScopeKind};
pub use self::uninstall::uninstall;
