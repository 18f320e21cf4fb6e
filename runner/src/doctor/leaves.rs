//! Compares the leaves of a trace with the graphs that GenMC printed in the same run.
//! It shares no code with the project's text readers, so that it can check those too.

use std::collections::{BTreeMap, BTreeSet};
use trace::{Cursor, End, Event, Graph, Pos, Role, Tree, Value};

pub const PRINT_FLAGS: &str = "-print-exec-graphs -print-blocked-execs";

#[derive(Default)]
struct Printed<'a> {
    labels: BTreeMap<Pos, &'a str>,
    coherence: BTreeSet<Vec<Pos>>,
}

impl Printed<'_> {
    /// v0.20 names no location outside a report.
    fn has_names(&self) -> bool {
        let is_named = |label: &str| {
            let (word, rest) = label.split_once(" (")?;
            let is_access = word.ends_with(|c: char| c.is_ascii_lowercase()) && !word.contains(' ');
            Some(is_access && !rest.starts_with([',', '?']))
        };
        (self.labels.values()).any(|label| is_named(label) == Some(true))
    }
}

/// The position at the start of `text`, if a label follows it, and that label.
fn labelled(text: &str) -> Option<(Pos, &str)> {
    let (thread, rest) = text.strip_prefix('(')?.split_once(", ")?;
    let (index, label) = rest.split_once("): ")?;
    Some((Pos::new(thread.parse().ok()?, index.parse().ok()?), label))
}

fn parse(stderr: &str) -> Vec<Printed<'_>> {
    let mut graphs = Vec::<Printed>::new();
    for line in stderr.lines() {
        if line.contains("<-1, 0>") {
            graphs.push(Printed::default());
        } else if let Some(graph) = graphs.last_mut() {
            if let Some((pos, label)) = line.strip_prefix('\t').and_then(labelled) {
                graph.labels.insert(pos, label.trim_end());
            } else if line.contains(": [ (") {
                let writes = line
                    .match_indices('(')
                    .filter_map(|(at, _)| labelled(&line[at..]));
                graph.coherence.insert(writes.map(|(pos, _)| pos).collect());
            }
        }
    }
    graphs
}

/// Returns how many leaves were compared.
pub fn compare(tree: &Tree, stderr: &str) -> Result<usize, String> {
    let is_printed = |&step: &_| {
        matches!(
            tree.end(step),
            Some(End::Complete | End::Blocked | End::Superseded)
        )
    };
    let leaves: Vec<_> = tree.steps().filter(is_printed).collect();
    let printed = parse(stderr);
    if leaves.len() != printed.len() {
        return Err(format!(
            "the trace has {} executions, but GenMC printed {} graphs",
            leaves.len(),
            printed.len()
        ));
    }
    let mut cursor = Cursor::default();
    for (&step, printed) in leaves.iter().zip(&printed) {
        compare_graph(cursor.seek(tree, step), printed, tree.is_failing(step))
            .map_err(|reason| format!("step {step}: {reason}"))?;
    }
    Ok(leaves.len())
}

/// GenMC prints a failing graph after it has cleared an invalid rf and perhaps added more events,
/// so there the trace's graph need only be a part of the printed one.
fn compare_graph(graph: Graph, printed: &Printed, is_failing: bool) -> Result<(), String> {
    let mut addresses = BTreeMap::new();
    let (mut compared, has_names) = (0, printed.has_names());
    for id in graph
        .ids()
        .filter(|&id| graph.tables().event(id).pos.index > 0)
    {
        let (event, ours) = (graph.tables().event(id), graph.tables().label(id));
        let theirs = printed.labels.get(&event.pos).copied().unwrap_or("nothing");
        let was_cleared = is_failing && theirs.ends_with("[BOTTOM]");
        if !was_cleared && !same_label(graph, event, ours, theirs, has_names, &mut addresses) {
            return Err(format!(
                "{} is {ours}, but GenMC printed {theirs}",
                event.pos
            ));
        }
        compared += 1;
    }
    let events = printed
        .labels
        .values()
        .filter(|&&label| label != "EMPTY")
        .count();
    let orders = graph
        .coherence()
        .into_iter()
        .map(|(_, order)| order)
        .filter(|order| order.len() > 1);
    let orders: BTreeSet<_> = orders.collect();
    if !is_failing && compared != events {
        return Err(format!(
            "it has {compared} events, but GenMC printed {events}"
        ));
    }
    let disputed = orders.symmetric_difference(&printed.coherence).next();
    if let Some(order) = disputed.filter(|_| !is_failing) {
        let writes: Vec<_> = order.iter().map(Pos::to_string).collect();
        let side = match orders.contains(order) {
            true => "the trace",
            false => "GenMC's graph",
        };
        return Err(format!(
            "only {side} has the coherence order {}",
            writes.join(" ")
        ));
    }
    Ok(())
}

/// Our names are better than GenMC's, so a name need only start as its does. A pointer's name must
/// stand for one number throughout the graph.
fn same_label(
    graph: Graph,
    event: &Event,
    ours: &str,
    theirs: &str,
    has_names: bool,
    addresses: &mut BTreeMap<Value, u64>,
) -> bool {
    if !matches!(event.kind.role(), Role::Read | Role::Write) {
        let is_named = !graph.tables().name(event.location).is_empty();
        return if is_named {
            ours.split(' ').next() == theirs.split(' ').next()
        } else {
            ours.trim_end() == theirs
        };
    }
    let rf = if event.kind.is_read() {
        format!(") [{}]", event.link)
    } else {
        ")".into()
    };
    let kind = ours.split(' ').next().unwrap_or_default();
    let access = theirs
        .strip_prefix(&format!("{kind} ("))
        .and_then(|rest| rest.strip_suffix(&rf));
    let Some((name, digits)) = access.and_then(|access| access.rsplit_once(", ")) else {
        return false;
    };
    let number = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => digits.parse::<i128>().ok().map(|number| number as u64),
    };
    let Some(number) = number else {
        return false;
    };
    let object = graph.tables().name(event.object);
    let is_global = !object.contains(['#', ':', '@', '(']) && object != "NULL";
    let is_comparable = is_global && has_names && !name.starts_with("_Z");
    let same_name = !object.is_empty() && (!is_comparable || name.starts_with(object));
    // GenMC prints all 64 bits that it holds; we cut them to the access's size, and give them a sign.
    let same_in_some_size = |ours: u64| {
        let signed = |shift: u32| ((number << shift) as i64 >> shift) as u64;
        let fits =
            |shift: u32| shift <= 32 || number >> (64 - shift) <= 1 || signed(shift) == number;
        [0, 32, 48, 56]
            .into_iter()
            .any(|shift| fits(shift) && [signed(shift), number << shift >> shift].contains(&ours))
    };
    same_name
        && match event.value {
            Value::None => number == 0,
            Value::Unsigned(value) => same_in_some_size(value),
            Value::Negative(value) => same_in_some_size(value as u64),
            Value::Pointer(_) => *addresses.entry(event.value).or_insert(number) == number,
        }
}
