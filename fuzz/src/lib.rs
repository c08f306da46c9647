//! What the fuzz targets share. See "Fuzzing" in docs/architecture.md.
//!
//! The guard catches the panics of its parsers. The fuzzer sees them all the same, since
//! libfuzzer-sys sets a panic hook that aborts before anything unwinds.

pub mod project;
#[path = "../../src/reconcile/edit/tests/promises.rs"]
pub mod promises;

// `promises` finds the editors under this name in both crates.
use workban::reconcile;

/// Splits an input into files: a line `-- PATH` starts one.
pub fn files_in(input: &str) -> Vec<(&str, String)> {
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in input.split_inclusive('\n') {
        if let Some(path) = line.strip_prefix("-- ") {
            files.push((path.trim_end(), String::new()));
        } else if let Some((_, text)) = files.last_mut() {
            text.push_str(line);
        }
    }
    files
}
