//! Lays a finding out as a compiler would.

use analysis::findings::{Finding, FindingKind, Line, Mark};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::collections::HashMap;
use std::ops::Range;
use trace::{Run, printable};

/// More labels than this on one line hide it.
const MAX_LABELS: usize = 4;

pub struct Printer {
    renderer: Renderer,
    excerpts: HashMap<String, Source>,
}

/// An embedded file, made safe for a terminal.
struct Source {
    text: String,
    /// Each line without its indentation.
    lines: Vec<Range<usize>>,
}

impl Source {
    fn new(raw: &str) -> Self {
        let (mut text, mut lines) = (String::new(), Vec::new());
        for line in raw.trim_start_matches('\u{feff}').lines() {
            let line = line.trim_end().replace('\t', "    ");
            let line = printable(&line);
            let end = text.len() + line.len();
            lines.push(end - line.trim_start().len()..end);
            text.extend([&line, "\n"]);
        }
        Self { text, lines }
    }
}

impl Printer {
    pub fn new(run: &Run, has_colour: bool) -> Self {
        let excerpts = run.files.iter().filter_map(|file| {
            let text = String::from_utf8_lossy(file.content.as_deref()?);
            Some((file.path.clone(), Source::new(&text)))
        });
        Self {
            renderer: match has_colour {
                true => Renderer::styled(),
                false => Renderer::plain(),
            },
            excerpts: excerpts.collect(),
        }
    }

    pub fn render(&self, finding: &Finding) -> String {
        let level = match finding.kind {
            FindingKind::Error | FindingKind::Deadlock => Level::ERROR,
            FindingKind::Blocked => Level::NOTE,
            _ => Level::WARNING,
        };
        let title = level.with_name(finding.kind.name());
        let title = title.primary_title(&finding.message);
        let mut group = Group::with_title(title.id(format!("step {}", finding.step)));
        let (quoted, unquoted): (Vec<_>, Vec<_>) = (finding.marks.iter()).partition(|mark| {
            mark.line
                .as_ref()
                .and_then(|line| self.span(line))
                .is_some()
        });
        let mut files: Vec<(&str, Vec<&Line>)> = Vec::new();
        for line in finding.lines() {
            match files.iter_mut().find(|(file, _)| *file == line.file) {
                _ if self.span(line).is_none() => {}
                Some((_, lines)) => lines.push(line),
                None => files.push((&line.file, vec![line])),
            }
        }
        let mut kind = AnnotationKind::Primary;
        for (file, lines) in files {
            let mut snippet = Snippet::source(&self.excerpts[file].text).path(printable(file));
            for line in lines {
                let span = self.span(line).unwrap_or_default();
                let marks = quoted
                    .iter()
                    .filter(|mark| mark.line.as_ref() == Some(line));
                for label in labels(marks.copied()) {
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
        let notes = notes.chain(finding.notes.iter().cloned());
        let group = group
            .elements(notes.map(|note| Level::NOTE.message(note)))
            .elements(finding.help.iter().map(|help| Level::HELP.message(help)));
        self.renderer.render(&[group])
    }

    fn span(&self, line: &Line) -> Option<Range<usize>> {
        let lines = &self.excerpts.get(&line.file)?.lines;
        lines.get((line.line as usize).checked_sub(1)?).cloned()
    }
}

fn label(mark: &Mark) -> String {
    match mark.event {
        Some(pos) => format!("{pos} {}", mark.label),
        None => mark.label.clone(),
    }
}

fn labels<'a>(marks: impl Iterator<Item = &'a Mark>) -> Vec<String> {
    let mut labels: Vec<_> = marks.map(label).collect();
    if labels.len() > MAX_LABELS {
        let more = labels.drain(MAX_LABELS - 1..).count();
        labels.push(format!("and {more} more"));
    }
    labels
}
