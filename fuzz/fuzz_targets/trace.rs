#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    obs_index::fuzz::trace(bytes);
});
