//! What the library's tests share.

use proptest::test_runner::{Config, RngSeed};

/// The same `cases` inputs on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn it into a long search.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
