//! Steps and events as JSON Lines.
//!
//! Every line has every key, and no value is null, so a reader that guesses the schema from the
//! first lines guesses right.

use serde_json::Value as Json;
use std::io::{self, Write};
use trace::{
    Cursor, Error, Event, EventId, Exploration, Link, Progress, Role, Slice, StepId, StepKind,
    Tables, Tree, Value,
};

/// A line for each step, with the event that it adds or revisits. After a leaf or a step with a
/// report, a line for each event of its graph; bookkeeping ones only with `all_events`.
pub fn write_jsonl(tree: &Tree, all_events: bool, out: &mut dyn Write) -> io::Result<()> {
    write_steps(tree, tree.steps(), tree, all_events, out)
}

/// [`write_jsonl`], for a run of any size. The inner error is one of writing.
pub fn write_run_as_jsonl(
    run: &impl Exploration,
    all_events: bool,
    progress: &Progress,
    out: &mut dyn Write,
) -> Result<io::Result<()>, Error> {
    // A lone root is in no slice.
    if run.summary().steps == 1 {
        return Ok(write_jsonl(&run.paths_to(&[0])?.tree, all_events, out));
    }
    enum Failure {
        Reading(Error),
        Writing(io::Error),
    }
    let result = run.for_each_slice(progress, |slice: Slice| {
        let tree = &slice.trace.tree;
        let last = tree.number(StepId(tree.step_count() as u32 - 1));
        let last_path = run.paths_to(&[last]).map_err(Failure::Reading)?;
        write_steps(tree, slice.own_steps(), &last_path.tree, all_events, out)
            .map_err(Failure::Writing)
    })?;
    match result {
        Ok(()) => Ok(Ok(())),
        Err(Failure::Reading(error)) => Err(error),
        Err(Failure::Writing(error)) => Ok(Err(error)),
    }
}

/// The subtrees of the ancestors of `tree`'s last step may go on past it. `last_path` has those
/// steps, and knows where they end.
fn write_steps(
    tree: &Tree,
    steps: impl Iterator<Item = StepId>,
    last_path: &Tree,
    all_events: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let tables = tree.tables();
    let columns = |(id, event)| event_columns(tables, id, event);
    let events: Vec<_> = tables.events().map(columns).collect();
    let mut cursor = Cursor::default();
    for step in steps {
        let hash = cursor.seek(tree, step).hash();
        let (graph, delta) = (cursor.graph(tree), tree.delta(step));
        let subtree = match last_path.step(tree.number(step)) {
            Some(same) => last_path.numbers(last_path.subtree(same)),
            None => tree.numbers(tree.subtree(step)),
        };
        let step_columns = step_columns(tree, step, subtree.end - 1, cursor.depth(), hash);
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

fn step_columns(tree: &Tree, step: StepId, last: u64, depth: usize, hash: u64) -> String {
    let number = tree.number(step);
    let parent = (tree.parent(step)).map_or(-1, |parent| tree.number(parent) as i64);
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
        r#""step":{number},"parent":{parent},"last_descendant":{last},"depth":{depth},"step_kind":"{kind}","hash":"{hash}","ending":"{ending}","completed":{completed},"failing":{failing},"report":{report}"#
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
