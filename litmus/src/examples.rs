//! The classic tests of `examples/`, built in.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Example {
    /// As the literature calls it, such as `2+2W`.
    pub name: &'static str,
    /// Its file in `examples/`.
    pub file: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal in $file:literal,)*) => {
        &[$(Example {
            name: $name,
            file: $file,
            text: include_str!(concat!("../../examples/", $file)),
        }),*]
    };
}

pub const EXAMPLES: &[Example] = examples![
    "MP" in "mp.litmus",
    "SB" in "sb.litmus",
    "LB" in "lb.litmus",
    "2+2W" in "two-writers.litmus",
    "IRIW" in "iriw.litmus",
    "WRC" in "wrc.litmus",
    "CoRR" in "corr.litmus",
    "Counter" in "counter.litmus",
    "Race" in "race.litmus",
];
