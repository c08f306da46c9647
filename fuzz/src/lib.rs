//! What the fuzz targets share. See "Fuzzing" in docs/architecture.md.
//!
//! The guard catches the panics of its parsers. The fuzzer sees them all the same, since
//! libfuzzer-sys sets a panic hook that aborts before anything unwinds.

pub mod project;
#[path = "../../src/reconcile/edit/tests/promises.rs"]
pub mod promises;

// `promises` finds the editors under this name in both crates.
use workban::reconcile;
