//! The settings of every property test, here and in the library's own tests.
//!
//! By default a test draws a few cases from a fixed seed, so that it is quick and repeats itself. To look
//! further: `PROPTEST_CASES=500 PROPTEST_RNG_SEED=7 cargo test`.

use proptest::test_runner::{Config, RngSeed, contextualize_config};

/// Settings that draw this many cases, unless the environment says otherwise.
pub fn config(cases: u32) -> Config {
    contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        // A step of shrinking can run the program dozens of times.
        max_shrink_iters: 200,
        // The seed is enough to repeat a failure.
        failure_persistence: None,
        ..Config::default()
    })
}
