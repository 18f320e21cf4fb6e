#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| genmc_trace_fuzz::read_records(bytes));
