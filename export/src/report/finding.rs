//! One finding: its fix, its picture beside its source lines, and its stacks.

use super::excerpts::{Excerpt, MarkedLine, Sources, excerpts};
use super::inline_svg::{Palette, Pointed};
use super::pictures::Pictures;
use analysis::Line;
use analysis::findings::{
    ChangeKind, Explanation, MarkRole, OrderChange, StackFrame, event_sentence,
};
use askama::Template;
use figure::{Focus, Subject};
use trace::{Cursor, Graph, Kind, Trace, Vocabulary, printable};

#[derive(Template)]
#[template(path = "finding.html")]
pub struct FindingSection<'a> {
    finding: &'a Explanation,
    /// From 1, as `export --finding` counts.
    number: usize,
    marked: Vec<MarkedLine>,
    pub marked_lines: usize,
    excerpts: Vec<Excerpt>,
    pictures: Pictures,
    vocabulary: &'static Vocabulary,
}

impl<'a> FindingSection<'a> {
    /// `None` unless `trace` holds the finding's step.
    pub fn new(
        trace: &Trace,
        finding: &'a Explanation,
        number: usize,
        sources: &Sources,
        palette: &mut Palette,
    ) -> Option<Self> {
        let mut cursor = Cursor::default();
        let step = trace.tree.step(finding.step)?;
        let graph = cursor.seek(&trace.tree, step);
        let focus = Focus::of(trace, finding);
        let marked = marked_lines(graph, finding, &focus);
        let pointed = |subject: &Subject| pointed(graph, &marked, subject);
        Some(Self {
            finding,
            number,
            pictures: Pictures::new(trace, (step, graph), &focus, number == 1, palette, pointed),
            vocabulary: trace.run.vocabulary(),
            excerpts: excerpts(sources, &marked),
            marked_lines: marked.len(),
            marked,
        })
    }

    fn marked_line(&self, line: &Option<Line>) -> Option<usize> {
        index_of(&self.marked, line.as_ref()?)
    }
}

fn index_of(marked: &[MarkedLine], line: &Line) -> Option<usize> {
    marked.iter().position(|at| at.line == *line)
}

/// The lines of the best fix come first, so that its file is the first excerpt.
fn marked_lines(graph: Graph, finding: &Explanation, focus: &Focus) -> Vec<MarkedLine> {
    fn entry<'a>(marked: &'a mut Vec<MarkedLine>, line: &Line) -> &'a mut MarkedLine {
        let index = index_of(marked, line).unwrap_or_else(|| {
            marked.push(MarkedLine {
                line: line.clone(),
                numbers: Vec::new(),
                is_failure: false,
                edits: Vec::new(),
            });
            marked.len() - 1
        });
        &mut marked[index]
    }
    let mut marked = Vec::new();
    for change in finding.fixes.iter().take(1).flat_map(|best| &best.changes) {
        if let Some(line) = &change.line {
            entry(&mut marked, line).edits.push(edit(change));
        }
    }
    for (mark, number) in finding.marks.iter().zip(1..) {
        if let Some(line) = &mark.line {
            let line = entry(&mut marked, line);
            line.numbers.push(number);
            // A thread that waits to join another is not at fault itself.
            let event = mark.event.and_then(|pos| graph.get(pos));
            line.is_failure |= event.is_none_or(|event| event.kind != Kind::BlockJoin)
                && matches!(
                    mark.role,
                    MarkRole::Reported | MarkRole::Conflicting | MarkRole::Waits
                );
        }
    }
    for line in focus
        .events()
        .filter_map(|pos| Line::of(graph, graph.get(pos)?))
    {
        entry(&mut marked, &line);
    }
    marked
}

fn edit(change: &OrderChange) -> String {
    let to = OrderChange::order_name(change.to);
    let from = change.from.map_or("", OrderChange::order_name);
    match change.kind {
        ChangeKind::FenceBefore => format!("{to} fence before this"),
        ChangeKind::FenceAfter => format!("{to} fence after this"),
        ChangeKind::FailureOrder => format!("on failure, {from} → {to}"),
        _ => format!("{from} → {to}"),
    }
}

fn pointed(graph: Graph, marked: &[MarkedLine], subject: &Subject) -> Option<Pointed> {
    let &Subject::Event(pos) = subject else {
        return None;
    };
    let event = graph.get(pos)?;
    Some(Pointed {
        tooltip: event_sentence(graph, event),
        marked_line: Line::of(graph, event).and_then(|line| index_of(marked, &line)),
    })
}

/// Splits a sentence at its backticks. The flag says that a part stood between two.
fn code_spans(sentence: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_balanced = sentence.matches('`').count().is_multiple_of(2);
    let parts = sentence.split(move |c| c == '`' && is_balanced);
    parts.zip([false, true].into_iter().cycle())
}

fn place(frame: &StackFrame) -> String {
    let column = (frame.column > 0).then(|| format!(":{}", frame.column));
    format!(
        "{}:{}{}",
        printable(&frame.file),
        frame.line,
        column.unwrap_or_default()
    )
}
