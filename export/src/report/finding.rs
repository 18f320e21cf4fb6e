//! One finding: its fix, its picture beside its source lines, and its stacks.

use super::excerpts::{Excerpt, MarkedLine, Sources, excerpts};
use super::inline_svg::{InlineSvg, Palette, Pointed};
use analysis::Line;
use analysis::findings::{
    ChangeKind, Explanation, MarkRole, OrderChange, StackFrame, event_sentence,
};
use askama::Template;
use figure::{ExecutionView, Focus, Form, Picture, Subject, Words};
use trace::{Cursor, Graph, Trace, printable};

/// The widths that pictures are fitted to: beside the source on a laptop, and on a phone.
const WIDE: f64 = 760.0;
const NARROW: f64 = 340.0;
/// What a laptop's screen has left below the heading and the fix.
const HEIGHT: f64 = 600.0;
/// A shape takes about 130 bytes, so no picture takes more than about 400 kB.
const MAX_SHAPES: usize = 3000;

#[derive(Template)]
#[template(path = "finding.html")]
pub struct FindingSection<'a> {
    finding: &'a Explanation,
    /// From 1, as `export --finding` counts.
    number: usize,
    marked: Vec<MarkedLine>,
    pub marked_lines: usize,
    excerpts: Vec<Excerpt>,
    wide_picture: Option<InlineSvg>,
    narrow_picture: Option<InlineSvg>,
    /// Only the first finding has it.
    whole_execution: Option<InlineSvg>,
    /// There are events to draw, but too many.
    is_too_large: bool,
}

impl<'a> FindingSection<'a> {
    pub fn new(
        trace: &Trace,
        finding: &'a Explanation,
        number: usize,
        sources: &Sources,
        palette: &mut Palette,
    ) -> Self {
        let mut cursor = Cursor::default();
        let graph = cursor.seek(&trace.tree, finding.step);
        let focus = Focus::of(trace, finding);
        let marked = marked_lines(graph, finding, &focus);
        let mut draw = |form, width, only_focus, description| {
            let mut view = ExecutionView::default();
            (view.form, view.width, view.only_focus) = (form, width, only_focus);
            view.height = HEIGHT;
            view.words = match form {
                Form::List => Words::OnlyLabels,
                _ if only_focus => Words::WithoutSource,
                _ => Words::All,
            };
            let picture = (!focus.is_empty()).then(|| Picture::new(trace, graph, &focus, &view))?;
            let pointed = |subject: &Subject| pointed(graph, &marked, subject);
            InlineSvg::new(
                picture.with_key(picture.size().x.max(NARROW)),
                description,
                MAX_SHAPES,
                palette,
                pointed,
            )
        };
        let wide_picture = draw(
            Form::Graph,
            WIDE,
            true,
            "The finding's events, thread by thread",
        );
        let narrow_picture = draw(Form::List, NARROW, true, "The finding's events in order");
        let whole_execution = (number == 1)
            .then(|| {
                draw(
                    Form::Graph,
                    1.6 * WIDE,
                    false,
                    "All events of the execution",
                )
            })
            .flatten();
        Self {
            finding,
            number,
            excerpts: excerpts(sources, &marked),
            marked_lines: marked.len(),
            marked,
            is_too_large: wide_picture.is_none() && !focus.is_empty(),
            wide_picture,
            narrow_picture,
            whole_execution,
        }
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
            line.is_failure |= matches!(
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
