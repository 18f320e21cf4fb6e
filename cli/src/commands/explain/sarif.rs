//! Findings as SARIF 2.1.0, which code hosts show in pull requests. docs/ci.md lists the fields.

use super::repository::{FileUri, Repository};
use analysis::Line;
use analysis::findings::{
    CallStack, Explanation, FindingKind, SourceMarker, StackFrame, event_sentence,
};
use serde_json::{Value, json};
use trace::relations::EdgeKind;
use trace::{Cursor, Graph, Pos, Trace};

const RULES: [(FindingKind, &str); 5] = [
    (
        FindingKind::Error,
        "An execution has a race, a failed assertion or another error",
    ),
    (
        FindingKind::Deadlock,
        "Threads or ranks wait or spin for ever",
    ),
    (FindingKind::Vacuous, "The run proves less than it seems to"),
    (FindingKind::Leak, "Memory or another object is never freed"),
    (FindingKind::Warning, "The model checker gave a warning"),
];

/// Ordinary blocked executions are left out. `trace` holds the steps of the other findings.
pub fn log(trace: &Trace, findings: &[Explanation]) -> Value {
    let writer = Writer {
        trace,
        repository: Repository::of(&trace.run),
    };
    let rules = RULES.map(|(kind, description)| {
        json!({
            "id": kind.name(),
            "shortDescription": message(description),
            "defaultConfiguration": { "level": level(kind) },
        })
    });
    let results = findings
        .iter()
        .filter(|finding| finding.kind != FindingKind::Blocked);
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "genmc-trace",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules,
            } },
            "columnKind": "unicodeCodePoints",
            "results": results.map(|finding| writer.result(finding)).collect::<Value>(),
        }],
    })
}

fn level(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Error | FindingKind::Deadlock => "error",
        _ => "warning",
    }
}

/// In SARIF's messages, `{0}` is a placeholder and `[words](target)` a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text
            .replace('\\', r"\\")
            .replace('[', r"\[")
            .replace(']', r"\]");
    }
    json!({ "text": text })
}

struct Writer<'a> {
    trace: &'a Trace,
    repository: Repository<'a>,
}

impl Writer<'_> {
    fn result(&self, finding: &Explanation) -> Value {
        let paragraphs = [&finding.message]
            .into_iter()
            .chain(&finding.help)
            .chain(&finding.notes);
        let text = paragraphs
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join("\n");
        let marks = || {
            finding
                .marks
                .iter()
                .filter(|mark| !mark.stack.frames.is_empty())
        };
        let stacks = marks().map(|mark| self.stack(mark));
        let place = marks().find_map(|mark| self.site(&mark.stack, &mark.label));
        let mut result = json!({
            "ruleId": finding.kind.name(),
            "level": level(finding.kind),
            "message": message(&text),
            "locations": Vec::from_iter(place.or_else(|| self.whole_program())),
            "relatedLocations": self.related_locations(finding),
            "stacks": without_repeats(stacks),
            "properties": { "step": finding.step },
        });
        let mut cursor = Cursor::default();
        if let Some(step) = self.trace.tree.step(finding.step)
            && let Some(flow) = self.code_flow(cursor.seek(&self.trace.tree, step), finding)
        {
            result["codeFlows"] = json!([flow]);
        }
        result
    }

    /// The places of the fixes, best first, and then the finding's other events.
    fn related_locations(&self, finding: &Explanation) -> Value {
        let mut related = Vec::new();
        for (fix, rank) in finding.fixes.iter().zip(1..) {
            for change in &fix.changes {
                let text = format!("Fix {rank}: {}", change.advice);
                related.extend(self.site(&change.stack, &text).map(|mut place| {
                    place["properties"] = json!({ "fix": rank });
                    place
                }));
            }
        }
        let marks = finding.marks.iter();
        related.extend(
            marks
                .filter_map(|mark| self.site(&mark.stack, &mark.label))
                .skip(1),
        );
        for (place, id) in related.iter_mut().zip(1..) {
            place["id"] = id.into();
        }
        related.into()
    }

    fn stack(&self, mark: &SourceMarker) -> Value {
        let frames = mark.stack.frames.iter().map(|frame| {
            let mut entry = json!({ "location": self.location(frame, &frame.function) });
            if let Some(event) = mark.event {
                entry["threadId"] = event.thread.into();
            }
            entry
        });
        json!({ "message": message(&mark.label), "frames": frames.collect::<Value>() })
    }

    /// The steps of all threads are one flow, since code hosts show each flow as a path of its own.
    fn code_flow(&self, graph: Graph, finding: &Explanation) -> Option<Value> {
        let (title, events) = flow_events(finding);
        let step = |(pos, edge): (Pos, String)| {
            let event = graph.get(pos)?;
            let text = edge + &event_sentence(graph, event);
            let mark = finding.marks.iter().find(|mark| mark.event == Some(pos));
            let place = mark
                .and_then(|mark| self.site(&mark.stack, &text))
                .or_else(|| {
                    let Line { file, line } = Line::of(graph, event)?;
                    Some(self.place(&file, json!({ "startLine": line }), &text))
                });
            Some(json!({ "location": place? }))
        };
        let steps: Vec<_> = events.into_iter().filter_map(step).collect();
        (!steps.is_empty())
            .then(|| json!({ "message": message(title), "threadFlows": [{ "locations": steps }] }))
    }

    fn site(&self, stack: &CallStack, text: &str) -> Option<Value> {
        Some(self.location(stack.site_frame()?, text))
    }

    fn location(&self, frame: &StackFrame, text: &str) -> Value {
        let mut region = json!({ "startLine": frame.line });
        if let Some(column) = self.column_in_characters(frame) {
            region["startColumn"] = column.into();
        }
        let mut location = self.place(&frame.file, region, text);
        if !frame.function.is_empty() {
            location["logicalLocations"] = json!([{ "name": frame.function, "kind": "function" }]);
        }
        location
    }

    /// A compiler counts bytes. Without the file's text, the column is left out.
    fn column_in_characters(&self, frame: &StackFrame) -> Option<usize> {
        let text = self.trace.run.source_text(&frame.file)?;
        let line = text.lines().nth(frame.line.checked_sub(1)? as usize)?;
        Some(
            line.get(..frame.column.checked_sub(1)? as usize)?
                .chars()
                .count()
                + 1,
        )
    }

    /// Code hosts drop a result that has no place.
    fn whole_program(&self) -> Option<Value> {
        let program = &self.trace.run.header.program;
        (!program.is_empty()).then(|| self.place(program, json!({ "startLine": 1 }), ""))
    }

    fn place(&self, file: &str, region: Value, text: &str) -> Value {
        let artifact = match self.repository.uri(file) {
            FileUri::InRepository(uri) => json!({ "uri": uri, "uriBaseId": "%SRCROOT%" }),
            FileUri::Absolute(uri) => json!({ "uri": uri }),
        };
        let mut place =
            json!({ "physicalLocation": { "artifactLocation": artifact, "region": region } });
        if !text.is_empty() {
            place["message"] = message(text);
        }
        place
    }
}

/// The events of the finding's reason in order, each with words on the edge that leads to it.
fn flow_events(finding: &Explanation) -> (&'static str, Vec<(Pos, String)>) {
    let start = |pos| std::iter::once((pos, String::new()));
    if let Some(first) = finding.chain.first() {
        let steps = finding.chain.iter().map(|edge| {
            let words = match edge.kind {
                EdgeKind::Rf if edge.is_weak() => "This rf edge does not synchronise. ",
                _ => "",
            };
            (edge.to, words.into())
        });
        let title = "The chain that the fix turns into happens-before";
        (title, start(first.from).chain(steps).collect())
    } else if let Some(first) = finding.cycle.first() {
        let steps =
            (finding.cycle.iter()).map(|edge| (edge.to, format!("By {}: ", edge.relation.name())));
        (
            "The cycle that the fix forbids",
            start(first.from).chain(steps).collect(),
        )
    } else {
        let events = finding.interleaving.iter().filter_map(|mark| mark.event);
        (
            "An interleaving that fails",
            events.flat_map(start).collect(),
        )
    }
}

/// The schema forbids two equal stacks.
fn without_repeats(values: impl Iterator<Item = Value>) -> Vec<Value> {
    values.fold(Vec::new(), |mut kept, value| {
        if !kept.contains(&value) {
            kept.push(value);
        }
        kept
    })
}
