//! How a test says that it cannot run here. The library's tests include this file too.

use std::io::{self, Write};
use std::thread;

/// `.ci/run` sets this, since it provides all that the tests need.
const NO_SKIPS: &str = "WORKBAN_TEST_NO_SKIPS";

/// Reports the running test as skipped, which the harness cannot do once a test has started.
#[expect(clippy::disallowed_methods, reason = "the test run itself is asked")]
pub fn skip(reason: &str) {
    let must_run = std::env::var_os(NO_SKIPS).is_some();
    assert!(!must_run, "this test cannot run: {reason}");

    // The harness would hide what `eprintln!` prints.
    let test = thread::current();
    let name = test.name().unwrap_or("a test");
    let _ = writeln!(io::stderr(), "skipped {name}: {reason}");
}
