//! A source line, apart from any trace.

use serde::Serialize;
use std::fmt;
use trace::{Source, Tables, Trace};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
}

impl Line {
    pub fn of(tables: &Tables, source: Source) -> Option<Self> {
        source.is_known().then(|| Self {
            file: tables.name(source.file).into(),
            line: source.line,
        })
    }

    /// What the line says, without its indentation, if the trace holds the file.
    pub fn text(&self, trace: &Trace) -> Option<String> {
        let file = trace.run.source_text(&self.file)?;
        let text = file.lines().nth(self.line.checked_sub(1)? as usize)?;
        Some(text.trim().replace('\t', " "))
    }
}

/// The file's name without its folders, and the number.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.file.rsplit('/').next().unwrap_or_default();
        write!(f, "{name}:{}", self.line)
    }
}
