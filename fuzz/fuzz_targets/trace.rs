#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = obs_index::fuzz::trace(bytes));
