//! A git work tree, and what workban needs to know from git's own files. It never starts git.
//!
//! Finding a work tree costs a few system calls. The config, the index and the ignore rules are
//! read only when an answer depends on them. Each submodule adds its own methods to [`Repo`].

mod changes;
mod fleet;
mod ignore;
mod index;
mod layout;
mod operation;
mod patterns;
mod reflog;
mod refs;
mod reftable;
mod unusable;
mod work_trees;

pub use self::changes::{Baseline, Change, ChangeKind, FileTime};
pub use self::fleet::{Found, work_trees_below};
pub use self::ignore::IgnoreRules;
pub use self::index::Index;
pub use self::layout::{Repo, why_unusable};
pub use self::reflog::{Reflog, ReflogStamp};
