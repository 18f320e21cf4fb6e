//! Steps and events as JSON Lines.
//!
//! Every line has every key, and no value is null, so a reader that guesses the schema from the
//! first lines guesses right.

use serde_json::Value as Json;
use std::io::{self, Write};
use trace::{Cursor, Event, EventId, Link, Role, StepId, StepKind, Tables, Tree, Value};

/// A line for each step, with the event that it adds or revisits. After a leaf or a step with a
/// report, a line for each event of its graph; bookkeeping ones only with `all_events`.
pub fn write_jsonl(tree: &Tree, all_events: bool, out: &mut dyn Write) -> io::Result<()> {
    let tables = tree.tables();
    let columns = |(id, event)| event_columns(tables, id, event);
    let events: Vec<_> = tables.events().map(columns).collect();
    let mut cursor = Cursor::default();
    for step in tree.steps() {
        let hash = cursor.seek(tree, step).hash();
        let (graph, delta) = (cursor.graph(tree), tree.delta(step));
        let step_columns = step_columns(tree, step, cursor.depth(), hash);
        let own = graph
            .id_at(delta.event)
            .filter(|_| delta.kind != StepKind::Whole);
        let own = own.map_or(NO_EVENT, |id| &events[id.index()]);
        writeln!(out, r#"{{"record":"step",{step_columns},{own}}}"#)?;
        if tree.is_leaf(step) || tree.reports_at(step).next().is_some() {
            let is_shown = |&id: &EventId| all_events || !tables.is_bookkeeping(id);
            for event in graph.ids().filter(is_shown).map(|id| &events[id.index()]) {
                writeln!(out, r#"{{"record":"event",{step_columns},{event}}}"#)?;
            }
        }
    }
    Ok(())
}

fn step_columns(tree: &Tree, step: StepId, depth: usize, hash: u64) -> String {
    let parent = tree.parent(step).map_or(-1, |parent| i64::from(parent.0));
    let last = tree.subtree(step).end - 1;
    let kind = if step == StepId::ROOT {
        "root"
    } else {
        tree.delta(step).kind.name()
    };
    let ending = tree.end(step).map_or("", |end| end.name());
    let (completed, failing) = (tree.ran_to_completion(step), tree.is_failing(step));
    let reports: Vec<_> = tree.reports_at(step).map(|report| &*report.kind).collect();
    let report = Json::from(reports.join("; "));
    format!(
        r#""step":{step},"parent":{parent},"last_descendant":{last},"depth":{depth},"step_kind":"{kind}","hash":"{hash}","ending":"{ending}","completed":{completed},"failing":{failing},"report":{report}"#
    )
}

const NO_EVENT: &str = r#""thread":-1,"event_index":-1,"role":"","label":"","ordering":"","location":"","value":"","link_thread":-1,"link_index":-1,"file":"","line":-1,"function":"","source_column":-1,"stack":"""#;

fn event_columns(tables: &Tables, id: EventId, event: &Event) -> String {
    let (thread, index) = (event.pos.thread, event.pos.index);
    let (role, ordering) = match (event.kind.role(), event.ordering.spelling()) {
        (Role::Read, ordering) => ("read", ordering),
        (Role::Write, ordering) => ("write", ordering),
        (Role::Fence, ordering) => ("fence", ordering),
        (Role::Bookkeeping, _) => (
            tables.operation(id).map_or("other", |own| own.role.name()),
            "",
        ),
    };
    let value = Json::from(match event.value {
        Value::None => String::new(),
        Value::Pointer(target) => format!("&{}", tables.name(target)),
        number => tables.value_text(number),
    });
    let (link_thread, link_index): (i64, i64) = match event.link {
        Link::None => (-1, -1),
        Link::Init => (0, 0),
        Link::Event(pos) => (pos.thread.into(), pos.index.into()),
    };
    let source = event.source;
    let line = if source.is_known() {
        i64::from(source.line)
    } else {
        -1
    };
    let column = match tables.frame(tables.site(id)).column {
        0 => -1,
        column => i64::from(column),
    };
    let frames = tables.frames(tables.stack(id)).map(|frame| {
        let [function, file] = [frame.function, frame.file].map(|name| tables.name(name));
        format!("{function} at {file}:{};", frame.line)
    });
    let stack = Json::from(frames.collect::<Vec<_>>().join(" "));
    let label = Json::from(tables.label(id));
    let [location, file, function] =
        [event.location, source.file, source.function].map(|name| Json::from(tables.name(name)));
    format!(
        r#""thread":{thread},"event_index":{index},"role":"{role}","label":{label},"ordering":"{ordering}","location":{location},"value":{value},"link_thread":{link_thread},"link_index":{link_index},"file":{file},"line":{line},"function":{function},"source_column":{column},"stack":{stack}"#
    )
}
