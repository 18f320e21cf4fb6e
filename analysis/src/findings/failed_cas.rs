//! A compare-exchange that fails reads with its order for failure. GenMC before v0.18 gives it the
//! order for success instead, and so both reports errors that C11 lacks and misses real ones.

use super::cause::{self, Failure};
use super::{ChangeKind, Explanation, FindingKind, MarkRole, OrderChange, words};
use trace::relations::Relations;
use trace::{Event, Graph, Kind, Ordering, Pos, Run, Tables, printable};

/// Only GenMC's output is read as text.
pub fn is_genmc(run: &Run) -> bool {
    run.header.tool == "GenMC" || !run.has_tree()
}

/// Whether the explorer is known to ignore the order for failure.
pub fn ignores_failure_orders(run: &Run) -> bool {
    genmc_release(run).is_some_and(|minor| minor < 18)
}

/// Whether a weak compare-exchange can fail spuriously, as it does from GenMC v0.18 on.
pub fn has_weak_ones(run: &Run) -> bool {
    genmc_release(run).is_some_and(|minor| minor >= 18)
}

/// 13 for GenMC v0.13.0.
fn genmc_release(run: &Run) -> Option<u32> {
    let rest = run
        .header
        .version
        .trim_start_matches('v')
        .strip_prefix("0.")?;
    rest.split('.')
        .next()?
        .parse()
        .ok()
        .filter(|_| is_genmc(run))
}

fn explorer(run: &Run) -> String {
    format!(
        "GenMC v{}",
        printable(run.header.version.trim_start_matches('v'))
    )
}

pub fn has_failed(graph: Graph, event: &Event) -> bool {
    event.kind == Kind::CasRead
        && words::next(graph, event).is_none_or(|next| next.kind != Kind::CasWrite)
}

fn recorded_failure_ordering(graph: Graph, event: &Event) -> Option<Ordering> {
    graph.tables().failure_ordering(graph.id_at(event.pos)?)
}

/// The order that an event has in C11. Where a trace lacks the order for failure, it is taken to be
/// what `compare_exchange` derives from the one for success.
pub fn written_ordering(graph: Graph, event: &Event) -> Ordering {
    if !has_failed(graph, event) {
        return event.ordering;
    }
    recorded_failure_ordering(graph, event).unwrap_or(match event.ordering {
        Ordering::Release => Ordering::Relaxed,
        Ordering::AcqRel => Ordering::Acquire,
        ordering => ordering,
    })
}

/// The order for success of a compare-exchange that failed, if the trace shows it.
pub fn success_ordering(run: &Run, graph: Graph, failed: &Event) -> Option<Ordering> {
    if ignores_failure_orders(run) {
        return Some(failed.ordering);
    }
    let tables = graph.tables();
    let stack = tables.stack(graph.id_at(failed.pos)?);
    let mut events = tables.events();
    let write =
        events.find(|&(id, event)| event.kind == Kind::CasWrite && tables.stack(id) == stack);
    write.map(|(_, write)| write.ordering)
}

/// Warns that GenMC will not see this change.
pub fn note_ignored_order(
    finding: &mut Explanation,
    run: &Run,
    graph: Graph,
    change: &OrderChange,
) {
    let Some(failed) = graph.get(change.events[0]) else {
        return;
    };
    if change.kind != ChangeKind::FailureOrder || !is_genmc(run) {
        return;
    }
    let place = words::place(graph, failed);
    if recorded_failure_ordering(graph, failed).is_none() {
        finding.note(format!(
            "the trace lacks the order for failure of the CAS at {place}; if the source already has {} there, the error is a false one of GenMC before v0.18",
            words::ordering(change.to)
        ));
    }
    if ignores_failure_orders(run) && !failed.ordering.covers(change.to) {
        finding.note(format!(
            "{} departs from C11 by ignoring the order for failure, so it finds this execution until the CAS at {place} has {} for success too; that alone would only hide the bug",
            explorer(run),
            words::ordering(failed.ordering.joined(change.to))
        ));
    }
}

/// For a failure that the orders in the source already rule out. `events` have those orders.
pub fn explain_false_error(finding: &mut Explanation, run: &Run, graph: Graph, events: &[Event]) {
    let is_stronger = |(written, used): &(&Event, &Event)| !used.ordering.covers(written.ordering);
    let both = events
        .iter()
        .filter_map(|event| Some((event, graph.get(event.pos)?)));
    let ignored: Vec<_> = both.filter(is_stronger).collect();
    if ignored.is_empty() {
        let model = run.model();
        return finding.note(format!("under {model} this graph does not have the fault, so GenMC itself may be at fault, and not the program"));
    }
    finding.message += ", which C11 rules out";
    finding.note(format!(
        "this is a false alarm: {} ignores the order for failure of a CAS, and with that order the execution does not fail",
        explorer(run)
    ));
    for (written, used) in ignored {
        let (failure, success) = (
            words::ordering(written.ordering),
            words::ordering(used.ordering),
        );
        let label = format!(
            "{}: GenMC uses {success} instead",
            words::with_ordering(graph, used)
        );
        finding.mark(graph, used, MarkRole::Link, label);
        let help = format!(
            "to get past it, give the CAS at {} memory_order_{} for success, and keep memory_order_{failure} for failure",
            words::place(graph, used),
            words::ordering(used.ordering.joined(written.ordering))
        );
        finding
            .help
            .extend((!finding.help.contains(&help)).then_some(help));
    }
}

/// Whether any compare-exchange was explored with a stronger order than it has when it fails.
pub fn may_hide_races(run: &Run, tables: &Tables) -> bool {
    let is_overrated = |(id, event): (_, &Event)| {
        event.ordering.acquires()
            && tables
                .failure_ordering(id)
                .is_some_and(|failure| !failure.acquires())
    };
    ignores_failure_orders(run) && tables.events().any(is_overrated)
}

/// Two accesses that race in C11, but not with the orders that GenMC used.
pub fn hidden_race(run: &Run, graph: Graph) -> Option<(Pos, Pos)> {
    let is_overrated =
        |event: &Event| event.ordering.acquires() && !written_ordering(graph, event).acquires();
    if !graph.events().any(is_overrated) {
        return None;
    }
    let written = graph.events().map(|event| Event {
        ordering: written_ordering(graph, event),
        ..*event
    });
    let (first, second) = Relations::of_events(written.collect(), run.model()).race()?;
    let explored = Relations::of(graph, run.model());
    let mut directions = [(first, second), (second, first)].into_iter();
    directions.find(|&(earlier, later)| explored.happens_before(earlier, later))
}

pub fn explain_hidden_race(
    run: &Run,
    graph: Graph,
    step: u64,
    (earlier, later): (Pos, Pos),
) -> Explanation {
    let mut finding = Explanation::new(FindingKind::Warning, step, "Non-atomic race".into());
    for (pos, role) in [
        (later, MarkRole::Reported),
        (earlier, MarkRole::Conflicting),
    ] {
        graph
            .get(pos)
            .inspect(|access| finding.mention(graph, access, role));
    }
    let location = graph
        .get(later)
        .map(|access| words::location(graph, access));
    finding.message += &format!(" ({}) that GenMC misses", location.unwrap_or_default());
    finding.note(format!(
        "{} departs from C11: it gives a CAS that fails its order for success, which hides this race",
        explorer(run)
    ));
    let earlier = vec![earlier];
    cause::diagnose(
        &mut finding,
        run,
        graph,
        Failure::Unordered { earlier, later },
    );
    finding
}
