//! A call stack, apart from any trace.

use super::words;
use crate::{Line, ShortLine};
use std::fmt;
use trace::{Event, Graph, StackId, Tables, printable};

/// How many of a site's callers [`CallStack::summary`] names.
const MAX_CALLERS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct StackFrame {
    pub file: String,
    pub line: u32,
    /// In bytes, from 1; 0 if unknown.
    pub column: u32,
    pub function: String,
}

/// Empty if the trace has no line for the event.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallStack {
    /// Innermost first.
    pub frames: Vec<StackFrame>,
    /// How many of the frames are in wrappers, which makes it the index of the site.
    pub site: usize,
}

impl CallStack {
    pub(super) fn new(tables: &Tables, stack: StackId, site: StackId) -> Self {
        let known = |stack| tables.frames(stack).filter(|frame| frame.line != 0);
        let frames: Vec<_> = (known(stack))
            .map(|frame| StackFrame {
                file: tables.name(frame.file).into(),
                line: frame.line,
                column: frame.column,
                function: tables.name(frame.function).into(),
            })
            .collect();
        let site = frames.len().saturating_sub(known(site).count());
        Self { frames, site }
    }

    /// The stack of a line of which nothing more is known.
    pub(super) fn of_line(Line { file, line }: Line) -> Self {
        let (column, function) = (0, String::new());
        let frames = vec![StackFrame {
            file,
            line,
            column,
            function,
        }];
        Self { frames, site: 0 }
    }

    pub fn of_event(graph: Graph, event: &Event) -> Self {
        let tables = graph.tables();
        (graph.id_at(words::operation(graph, event).pos))
            .map(|id| Self::new(tables, tables.stack(id), tables.site(id)))
            .unwrap_or_default()
    }

    /// The frame that a person would edit.
    pub fn site_frame(&self) -> Option<&StackFrame> {
        self.frames.get(self.site)
    }

    /// The frame in the wrapper that the site calls, if it calls one.
    pub fn wrapper(&self) -> Option<&StackFrame> {
        self.frames.get(self.site.checked_sub(1)?)
    }

    /// Such as `store_rlx <- push at stack.h:31 <- worker at main.c:12`. There is none if the site
    /// is the only frame.
    pub fn summary(&self) -> Option<String> {
        let outer = (self.frames.get(self.site..)).filter(|_| self.frames.len() > 1)?;
        let wrapper = self.wrapper().map(|frame| printable(&frame.function));
        let mut parts: Vec<String> = wrapper.into_iter().map(Into::into).collect();
        parts.extend(outer.iter().map(StackFrame::to_string));
        // The thread's own function says more than the callers in between.
        if outer.len() > 1 + MAX_CALLERS {
            let last = parts.len() - 1;
            parts.splice(last - (outer.len() - 1 - MAX_CALLERS)..last, ["...".into()]);
        }
        Some(parts.join(" <- "))
    }
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (file, line) = (self.file.clone(), self.line);
        let line = ShortLine { file, line };
        match self.function.as_str() {
            "" => write!(f, "{line}"),
            function => write!(f, "{} at {line}", printable(function)),
        }
    }
}
