//! Lays a finding out as a compiler would.

use super::excerpt::Excerpt;
use analysis::ShortLine;
use analysis::findings::{Explanation, FindingKind, Fix, Line, MarkRole, SourceMarker};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::{IndexMap, IndexSet};
use std::collections::HashMap;
use std::ops::Range;
use trace::{Run, printable};

/// More labels than this on one line hide it.
const MAX_LABELS: usize = 4;
const MAX_STACKS: usize = 8;
const MAX_ALTERNATIVES: usize = 2;
/// The end of an interleaving is what leads to the failure, so a long one loses its beginning.
const MAX_INTERLEAVED: usize = 40;

pub struct Printer {
    renderer: Renderer,
    excerpts: HashMap<String, Excerpt>,
}

impl Printer {
    pub fn new(run: &Run, has_colour: bool) -> Self {
        let excerpts = run.files.iter().filter_map(|file| {
            let text = String::from_utf8_lossy(file.content.as_deref()?);
            Some((file.path.clone(), Excerpt::new(&text)))
        });
        Self {
            renderer: match has_colour {
                true => Renderer::styled(),
                false => Renderer::plain(),
            },
            excerpts: excerpts.collect(),
        }
    }

    pub fn render(&self, finding: &Explanation) -> String {
        let level = match finding.kind {
            FindingKind::Error | FindingKind::Deadlock => Level::ERROR,
            FindingKind::Blocked => Level::NOTE,
            _ => Level::WARNING,
        };
        let title = level.with_name(finding.kind.name());
        let title = title.primary_title(&finding.message);
        let mut group = Group::with_title(title.id(format!("step {}", finding.step)));
        let mut files = IndexMap::<&str, IndexMap<Range<usize>, Vec<&SourceMarker>>>::new();
        let mut unquoted = Vec::new();
        for mark in &finding.marks {
            match self.place(mark) {
                Some((file, span)) => files
                    .entry(file)
                    .or_default()
                    .entry(span)
                    .or_default()
                    .push(mark),
                None => unquoted.push(mark),
            }
        }
        let mut kind = AnnotationKind::Primary;
        for (file, spans) in files {
            let mut snippet = Snippet::source(&self.excerpts[file].text).path(printable(file));
            for (span, marks) in spans {
                for label in labels(marks.into_iter()) {
                    snippet = snippet.annotation(kind.span(span.clone()).label(label));
                }
                kind = AnnotationKind::Context;
            }
            group = group.element(snippet);
        }
        let notes = unquoted.into_iter().map(|mark| match &mark.line {
            Some(line) => format!("{line}: {}", label(mark)),
            None => label(mark),
        });
        let notes = (notes
            .chain(stacks(finding))
            .chain(finding.notes.iter().cloned()))
        .chain(interleaving(finding));
        let help = finding.help.iter().cloned().chain(alternatives(finding));
        let group = group
            .elements(notes.map(|note| Level::NOTE.message(note)))
            .elements(help.map(|help| Level::HELP.message(help)));
        self.renderer.render(&[group])
    }

    /// The file and the part of its excerpt that a mark points at, if the trace holds the file.
    fn place<'a>(&self, mark: &'a SourceMarker) -> Option<(&'a str, Range<usize>)> {
        let Line { file, line } = mark.line.as_ref()?;
        let column = mark.stack.site_frame().map_or(0, |site| site.column);
        Some((file, self.excerpts.get(file)?.span(*line, column)?))
    }
}

fn label(mark: &SourceMarker) -> String {
    match mark.event {
        Some(pos) => format!("{pos} {}", mark.label),
        None => mark.label.clone(),
    }
}

fn labels<'a>(marks: impl Iterator<Item = &'a SourceMarker>) -> Vec<String> {
    let mut labels: Vec<_> = marks.map(label).collect();
    if labels.len() > MAX_LABELS {
        let more = labels.drain(MAX_LABELS - 1..).count();
        labels.push(format!("and {more} more"));
    }
    labels
}

fn stacks(finding: &Explanation) -> Option<String> {
    let row = |mark: &SourceMarker| {
        let subject = mark
            .event
            .map_or("the failure".into(), |pos| pos.to_string());
        Some(format!("\n  {subject}: {}", mark.stack.summary()?))
    };
    // The events that a fix changes or that the report names come before those on the way.
    let mut marks: Vec<_> = finding.marks.iter().collect();
    marks.sort_by_key(|mark| matches!(mark.role, MarkRole::Link | MarkRole::SeenWrite));
    let rows: IndexSet<_> = marks.into_iter().filter_map(row).collect();
    let rows: String = rows.into_iter().take(MAX_STACKS).collect();
    (!rows.is_empty()).then(|| format!("call stacks, innermost first:{rows}"))
}

fn interleaving(finding: &Explanation) -> Option<String> {
    let all = &finding.interleaving;
    let thread = |mark: &SourceMarker| mark.event.map(|pos| pos.thread);
    let switches = (all.chunk_by(|a, b| thread(a) == thread(b)).count()).checked_sub(1)?;
    let mut text = format!(
        "the interleaving, with {switches} {}:",
        if switches == 1 { "switch" } else { "switches" }
    );
    let (hidden, shown) = all.split_at(all.len().saturating_sub(MAX_INTERLEAVED));
    if !hidden.is_empty() {
        text += &format!("\n  ... {} more, which --json lists", hidden.len());
    }
    let place = |mark: &SourceMarker| {
        let short = |Line { file, line }| ShortLine { file, line }.to_string();
        mark.line.clone().map(short).unwrap_or_default()
    };
    let width = shown.iter().map(|mark| place(mark).chars().count()).max()?;
    text.extend(
        shown
            .iter()
            .map(|mark| format!("\n  {:width$}  {}", place(mark), label(mark))),
    );
    Some(text)
}

fn alternatives(finding: &Explanation) -> Vec<String> {
    let advice = |(_, fix): (usize, &Fix)| {
        let changes: Vec<_> = fix
            .changes
            .iter()
            .map(|change| change.advice.as_str())
            .collect();
        format!("or instead, {}", changes.join(";\nand "))
    };
    let mut lines: Vec<_> = finding
        .alternatives()
        .take(MAX_ALTERNATIVES)
        .map(advice)
        .collect();
    let more = finding.fixes.len().saturating_sub(1 + lines.len());
    lines.extend((more > 0).then(|| format!("other fixes, which --json lists: {more}")));
    lines
}
