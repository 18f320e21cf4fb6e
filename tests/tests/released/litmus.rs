//! What release 0.1.0 of `litmus` offers.

use litmus::limits::{MAX_BYTES, MAX_EVENTS, MAX_NESTING, MAX_THREADS};
use litmus::{
    EXAMPLES, Ending, Example, Explored, Model, Settings, SyntaxError, Test, parse, record,
};
use std::fmt::{Debug, Display};
use std::ops::ControlFlow;
use std::path::Path;

structs! {
    Example { name: &str, file: &str, text: &str }
    SyntaxError { line: u32, column: u32, message: String }
    Explored {
        ending: Ending, counts: trace::file::Counts, is_truncated: bool, reports: Vec<trace::Report>,
        lapsed_release_line: Option<u32>,
    }
    Settings { file: &str, model: Model, omit_source: bool, max_steps: Option<u64> }
}

enums! {
    Model { Sc, Tso, Ra, Rc11 }
    Ending { Finished(String), Stopped, Failed }
}

methods! {
    Model { name(Model) -> &'static str, from_name(&str) -> Option<Model> }
}

functions! {
    parse(&str) -> Result<Test, SyntaxError>,
    record(&Test, Settings, &Path, &mut dyn FnMut(trace::file::Counts) -> ControlFlow<()>) -> std::io::Result<Explored>,
}

constants! {
    MAX_BYTES: usize,
    MAX_THREADS: usize,
    MAX_EVENTS: usize,
    MAX_NESTING: usize,
    EXAMPLES: &[Example],
    Model::ALL: [Model; 4],
}

traits! {
    Example: Send, Sync, Debug, Clone, Copy, PartialEq, Eq;
    Model: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, Display;
    SyntaxError: Send, Sync, Debug, Clone, PartialEq, Eq, std::error::Error, Display;
    Test: Send, Sync, Debug, Clone;
    Ending: Send, Sync, Debug, Clone, PartialEq, Eq;
    Explored: Send, Sync, Debug, Clone, PartialEq, Eq;
    Settings: Send, Sync, Debug, Clone, Copy;
}
