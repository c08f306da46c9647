//! The reconciler: it keeps a scope's files equal to what is wanted there.
//!
//! A *scope* is a place that *parts* are installed in, and a part is some *pieces*. A piece is the
//! content of one *slot* in one file: all of the file, a section, or some entries. `src/wanted`
//! makes the parts, so nothing here knows a module, an agent or the layout of a pack.
//!
//! Each piece has three states: what is wanted, what was last written (in the lock file), and what
//! is found on disk.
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
//! The operations are [`check`], [`init`], [`sync`], [`repair`], [`change_packs`] and [`uninstall`].
//! Each is one call that returns a report.

mod apply;
mod authorship;
mod backups;
pub mod changes;
mod check;
mod displaced;
mod draft;
pub mod edit;
pub mod ignored;
mod in_place;
mod init;
mod links;
pub mod lock;
pub mod messages;
mod namesakes;
mod packs;
pub mod part;
pub mod plan;
pub mod policy;
mod repair;
mod run;
mod scope;
mod snapshot;
mod terms;
mod uninstall;

pub use self::check::{CheckReport, CheckedPart, LockState, Strictness, Switch, check};
pub use self::draft::ConfigEdit;
pub use self::init::{InitRequest, has_unfinished_init, init};
pub use self::packs::{PackRequest, change_packs};
pub use self::repair::{repair, sync};
pub use self::run::{HeldBack, Mode, Report};
pub use self::scope::{Scope, ScopeKind};
pub use self::snapshot::read_lock;
pub use self::terms::{Ask, Terms};
pub use self::uninstall::uninstall;
