//! A source line, apart from any trace.

use std::fmt;
use trace::{Event, Graph, Pos, Run, Source, Tables, Trace, printable};

/// A line that prints with its file's path, as a finding names it.
pub type Line = SourceLine<true>;

/// A line that prints without its file's folders, to fit a table.
pub type ShortLine = SourceLine<false>;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct SourceLine<const PRINTS_FOLDERS: bool> {
    /// As [`Run::source_text`](trace::Run::source_text) takes it.
    pub file: String,
    pub line: u32,
}

impl<const PRINTS_FOLDERS: bool> SourceLine<PRINTS_FOLDERS> {
    pub(crate) fn at(tables: &Tables, source: Source) -> Option<Self> {
        source.is_known().then(|| Self {
            file: tables.name(source.file).into(),
            line: source.line,
        })
    }

    /// What the line says, without its indentation, if the trace holds the file.
    pub fn text(&self, trace: &Trace) -> Option<String> {
        self.text_in(&trace.run)
    }

    /// The same, from the run alone.
    pub fn text_in(&self, run: &Run) -> Option<String> {
        let file = run.source_text(&self.file)?;
        let text = file.lines().nth(self.line.checked_sub(1)? as usize)?;
        Some(text.trim().replace('\t', " "))
    }
}

impl Line {
    pub fn of(graph: Graph, event: &Event) -> Option<Self> {
        // GenMC prints a read-modify-write's line for its read alone.
        let lacks_line = event.kind.is_rmw_write() && !event.source.is_known();
        let before = event.pos.index.checked_sub(1).filter(|_| lacks_line);
        let read = before.and_then(|index| graph.get(Pos::new(event.pos.thread, index)));
        Self::at(graph.tables(), read.unwrap_or(event).source)
    }
}

impl ShortLine {
    pub fn of(tables: &Tables, source: Source) -> Option<Self> {
        Self::at(tables, source)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", printable(&self.file), self.line)
    }
}

impl fmt::Display for ShortLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.file.rsplit('/').next().unwrap_or_default();
        write!(f, "{name}:{}", self.line)
    }
}
