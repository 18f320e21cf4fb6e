//! Threads that spin for ever: nothing else can run, and their loops have nothing new to see.

use super::blocked::{self, Reason, Site, Wait, last_events, site};
use super::cause::{self, Failure};
use super::spin_round::{last_round, outdated_value};
use super::{Explanation, FindingKind, barrier_round, failed_cas, words};
use trace::relations::Relations;
use trace::{Event, Graph, Kind, Omissions, StepId, Trace};

/// Why an execution in which threads spin need not be a hang.
enum Doubt<'a> {
    /// The thread of this last event could go on, if the explorer had let it.
    Pruned(&'a Event),
    /// This read, on which a last round rests, has a newer write to see.
    Stale(&'a Event),
    /// This compare-exchange of a last round may have failed although it read what it expected.
    Spurious(&'a Event),
}

/// `graph` is the step's, and `waits` are all those of the graph. `is_stale` says whether a read could
/// have read a later write.
fn doubt<'a>(
    trace: &Trace,
    step: StepId,
    graph: Graph<'a>,
    waits: &[Wait<'a>],
    is_stale: impl Fn(&Event) -> bool,
) -> Option<Doubt<'a>> {
    let last_reads = waits
        .iter()
        .filter(|wait| matches!(wait.reason, Reason::Spin | Reason::Mutex));
    // This settles nearly every blocked execution, and is cheap.
    if let Some(read) = last_reads
        .filter_map(|wait| wait.read)
        .find(|read| is_stale(read))
    {
        return Some(Doubt::Stale(read));
    }
    let is_for_good = |wait: &Wait| match wait.reason {
        Reason::Spin | Reason::Mutex | Reason::Join => true,
        Reason::Barrier => {
            barrier_round(graph, wait.block.pos).is_some_and(|round| !round.is_full())
        }
        Reason::Assumption | Reason::Other => false,
    };
    let is_running = |last: &&Event| last.kind != Kind::ThreadEnd && !last.kind.is_block();
    let pruned = waits
        .iter()
        .find(|wait| !is_for_good(wait))
        .map(|wait| wait.block);
    if let Some(last) = pruned.or_else(|| last_events(graph).find(is_running)) {
        return Some(Doubt::Pruned(last));
    }
    spinners(waits).find_map(|wait| {
        let reads = last_round(graph, wait.block).reads;
        let stale = reads.iter().copied().find(|read| is_stale(read));
        let stale = stale.or_else(|| reads.iter().find_map(|read| outdated_value(graph, read)));
        stale.map(Doubt::Stale).or_else(|| {
            let mut reads = reads.into_iter();
            let spurious = reads.find(|read| may_have_failed_spuriously(trace, step, graph, read));
            spurious.map(Doubt::Spurious)
        })
    })
}

/// An event does not show it, but the step that last made the event does. Printed executions have
/// no such step, and then any failure may be spurious if the release has weak compare-exchanges.
fn may_have_failed_spuriously(trace: &Trace, step: StepId, graph: Graph, read: &Event) -> bool {
    let Trace { tree, run, .. } = trace;
    let path = std::iter::successors(Some(step), |&step| tree.parent(step));
    let mut deltas = path.map(|step| tree.delta(step));
    failed_cas::has_failed(graph, read)
        && match run.has_tree() {
            true => (deltas.find(|delta| delta.event == read.pos))
                .is_some_and(|delta| tree.tables().name(delta.kind_name) == "spurious failure"),
            false => failed_cas::has_weak_ones(run),
        }
}

fn spinners<'a, 'b>(waits: &'b [Wait<'a>]) -> impl Iterator<Item = &'b Wait<'a>> {
    waits.iter().filter(|wait| wait.reason == Reason::Spin)
}

pub fn is_hang(
    trace: &Trace,
    step: StepId,
    graph: Graph,
    waits: &[Wait],
    is_stale: impl Fn(&Event) -> bool,
) -> bool {
    spinners(waits).next().is_some() && doubt(trace, step, graph, waits, is_stale).is_none() && {
        let omissions = Omissions::of(&trace.run, graph);
        !(omissions.events || omissions.coherence || omissions.location_names)
    }
}

/// Equal for hangs in the same loops, whichever threads run them.
pub fn key(waits: &[Wait]) -> Vec<Site> {
    let mut key: Vec<_> = spinners(waits).map(|wait| site(wait.subject())).collect();
    key.sort_unstable();
    key.dedup();
    key
}

pub fn threads(waits: &[Wait]) -> Vec<u32> {
    spinners(waits).map(Wait::thread).collect()
}

pub fn finding(trace: &Trace, graph: Graph, step: StepId, waits: &[Wait]) -> Explanation {
    let message = match &spinners(waits).collect::<Vec<_>>()[..] {
        [only] => format!("{} for ever", only.clause(graph)),
        _ => {
            let threads = threads(waits).iter().map(u32::to_string).collect();
            format!("threads {} spin for ever", words::list(threads))
        }
    };
    let mut finding = Explanation::new(FindingKind::Deadlock, trace.tree.number(step), message);
    blocked::mark_all(&mut finding, graph);
    finding.note("no other thread can run any more");
    match cause::flaw(trace, step, graph) {
        Some(flaw) => finding.note(flaw),
        None => cause::diagnose(&mut finding, &trace.run, graph, Failure::Whole),
    }
    finding
}

/// For GenMC's own liveness error, which it also reports where a thread was only pruned.
pub fn explain_reported(
    finding: &mut Explanation,
    trace: &Trace,
    step: StepId,
    graph: Graph,
    relations: &Relations,
) {
    blocked::mark_all(finding, graph);
    let waits: Vec<_> = blocked::waits(graph).collect();
    match doubt(trace, step, graph, &waits, |read| {
        relations.newer_writes(read.pos).next().is_some()
    }) {
        Some(Doubt::Pruned(last)) => {
            finding.message += ", which may come from pruning";
            finding.note(format!(
                "{}, and could otherwise go on and end the wait; so this need not be a hang of the real program",
                words::clause(graph, last)
            ));
        }
        Some(Doubt::Stale(read)) => {
            finding.mention(graph, read, super::MarkRole::StaleRead);
            let read = words::named(read);
            finding.note(format!(
                "{read} is stale, so the loop's next round may differ, and this need not be a hang"
            ));
        }
        Some(Doubt::Spurious(read)) => {
            finding.message += ", which may come from a spurious failure";
            let doubt = match trace.run.has_tree() {
                true => "failed spuriously",
                false => "may be a weak one that failed spuriously, which text does not show",
            };
            finding.note(format!(
                "{} {doubt}; so the loop's next round may differ, and this need not be a hang",
                words::named(read)
            ));
        }
        None => cause::diagnose(finding, &trace.run, graph, Failure::Whole),
    }
}
