//! Finds the cause of a failure by asking the memory model which changes would rule it out.
//!
//! One method serves every kind of failure. `failure.rs` cuts the graph down to what leads to it,
//! `slots.rs` lists what could be edited, `trial.rs` judges one set of edits, and `repairs.rs`
//! looks for the cheapest sets with `search.rs`. The other files put the result into words.

mod advice;
mod failure;
mod interleaving;
mod known;
mod logic;
mod reason;
mod repairs;
mod search;
mod slots;
mod trial;

pub use failure::Failure;
pub use known::{EventOrders, KnownFailure};

use super::{Explanation, Fix, failed_cas, words};
use repairs::Repairs;
use rustc_hash::FxHashSet;
use trace::relations::{EdgeKind, Relations, Violation};
use trace::{Event, Graph, Kind, MemoryModel, Omissions, Ordering, Run, StepId, Trace, printable};
use trial::Trial;

/// A failure, and the execution that has it.
struct Case<'a> {
    run: &'a Run,
    graph: Graph<'a>,
    model: MemoryModel,
    failure: &'a Failure,
    /// The part of the graph that leads to the failure, with the orders that the source gives.
    events: Vec<Event>,
}

impl<'a> Case<'a> {
    fn new(run: &'a Run, graph: Graph<'a>, failure: &'a Failure) -> Self {
        let model = requested_model(run);
        let relations = Relations::of(graph, model);
        let mut events = failure.events(graph, &relations);
        events.retain(|event| {
            !matches!(
                event.kind,
                Kind::LoopBegin | Kind::SpinStart | Kind::Optional
            )
        });
        // Where GenMC puts up with races, as under IMM, it takes plain accesses for relaxed ones.
        let racy_rf = |read: &Event| {
            let write = read
                .rf()
                .filter(|&write| !relations.happens_before(write, read.pos))?;
            Some([write, read.pos]).filter(|_| failed_cas::is_genmc(run))
        };
        let racy: FxHashSet<_> = events.iter().filter_map(racy_rf).flatten().collect();
        for event in &mut events {
            event.ordering = match failed_cas::written_ordering(graph, event) {
                Ordering::NotAtomic if racy.contains(&event.pos) => Ordering::Relaxed,
                ordering => ordering,
            };
        }
        Self {
            run,
            graph,
            model,
            failure,
            events,
        }
    }

    /// The edits that a fix may make.
    fn slots(&self) -> Vec<slots::Slot> {
        self.slots_with_fences_at(|event| slots::is_written_atomic(self.graph, event))
    }

    /// The same, with fences also beside the plain accesses that count as relaxed.
    fn wider_slots(&self) -> Vec<slots::Slot> {
        self.slots_with_fences_at(|event| event.ordering != Ordering::NotAtomic)
    }

    fn slots_with_fences_at(&self, is_place: impl Fn(&Event) -> bool) -> Vec<slots::Slot> {
        let is_atomic = |event: &Event| slots::is_written_atomic(self.graph, event);
        let mut slots = slots::orders(self.graph, &self.events, is_atomic);
        slots.extend(slots::fences(self.graph, &self.events, is_place));
        slots
    }
}

/// GenMC switches to RA by itself for a program without relaxed or seq_cst accesses, and would
/// switch back for one that has been given some.
fn requested_model(run: &Run) -> MemoryModel {
    let is_requested = |model: &MemoryModel| {
        let mut flags = run.header.arguments.iter().take_while(|word| *word != "--");
        flags.any(|flag| flag.trim_start_matches('-') == model.lowercase_name())
    };
    match run.model() {
        MemoryModel::Ra if failed_cas::is_genmc(run) => {
            let mut candidates = [MemoryModel::Ra, MemoryModel::Imm].into_iter();
            candidates.find(is_requested).unwrap_or_default()
        }
        model => model,
    }
}

/// Why the graph of a failure cannot explain it, as when the graph itself is wrong.
pub fn flaw(trace: &Trace, step: StepId, graph: Graph) -> Option<String> {
    let Trace { run, .. } = trace;
    // A text may have been edited, and it need not say what model it was made under.
    let blame = match (run.has_tree(), failed_cas::is_genmc(run)) {
        (true, true) => "GenMC itself may be at fault, and not the program",
        (true, false) => "the explorer itself may be at fault, and not the program",
        (false, _) => "the text may be damaged or from another model, or GenMC itself at fault",
    };
    if let Err(reason) = trace::check_graph(trace, step, graph) {
        return Some(format!("the graph is malformed ({reason}), so {blame}"));
    }
    if !run.header.model.is_empty() && MemoryModel::from_name(&run.header.model).is_none() {
        let model = printable(&run.header.model);
        return Some(format!(
            "the run's model is {model}, which is not known here, so no cause can be checked"
        ));
    }
    let reason = match Relations::of(graph, run.model()).violation()? {
        Violation::ThinAir => "po and rf form a cycle".into(),
        Violation::Atomicity(write) => format!("the read-modify-write {write} is not atomic"),
        Violation::Coherence { earlier, later } => {
            format!("{earlier} happens before {later}, but has a newer value")
        }
        Violation::Cycle(events) => {
            let events = events.iter().map(ToString::to_string).collect();
            format!("it has a cycle through {}", words::list(events))
        }
        _ => "it breaks an axiom".into(),
    };
    Some(format!(
        "{} forbids this execution ({reason}), so {blame}",
        run.model()
    ))
}

/// Gives a finding its fixes and their reason, or says that no ordering helps. The graph must have
/// no [`flaw`].
pub fn diagnose(finding: &mut Explanation, run: &Run, graph: Graph, failure: Failure) {
    let omissions = Omissions::of(run, graph);
    if omissions.events {
        return finding.note("the text lacks a part of the graph, so no cause can be checked");
    }
    let case = Case::new(run, graph, &failure);
    if Trial::new(&case.events, &[], &failure, case.model)
        .cure([])
        .is_some()
    {
        failed_cas::explain_false_error(finding, run, graph, &case.events);
    } else {
        let mut repairs = Repairs::new(&case.events, case.slots(), &failure, case.model);
        let mut found = repairs.find();
        // A fence by an atomic access covers more of the racing data, so others are a last resort.
        if found.fixes.is_empty() && !found.has_hit_limit {
            repairs = Repairs::new(&case.events, case.wider_slots(), &failure, case.model);
            found = repairs.find();
        }
        for changes in &found.fixes {
            let mut fix = advice::fix(&case, &mut repairs, changes);
            let has_same_reason =
                |better: &Fix| (&better.chain, &better.cycle) == (&fix.chain, &fix.cycle);
            let adds_fence = fix.changes.iter().any(|change| change.from.is_none());
            fix.is_variation = adds_fence && finding.fixes.iter().any(has_same_reason);
            finding.fixes.push(fix);
        }
        match found
            .fixes
            .first()
            .and_then(|best| repairs.trial.cure(best.iter().copied()))
        {
            Some(cure) => explain_best(finding, &case, &cure),
            None if found.has_hit_limit => {
                finding.note("stronger orders or fences would rule this execution out")
            }
            None => logic::explain(finding, &case, omissions),
        }
        if found.has_hit_limit {
            finding.note(
                "the search for fixes reached its limit, so it may have missed some, and the smallest",
            );
        }
    }
    finding.failure = Some(failure);
}

fn explain_best(finding: &mut Explanation, case: &Case, cure: &trial::Cure) {
    let Some(best) = finding.fixes.first().cloned() else {
        return;
    };
    reason::explain(finding, case, cure, &best);
    for change in &best.changes {
        failed_cas::note_ignored_order(finding, case.run, case.graph, change);
        finding.help.push(change.advice.clone());
    }
    let rf_ends = (best.chain.iter().filter(|edge| edge.kind == EdgeKind::Rf))
        .flat_map(|edge| [edge.from, edge.to]);
    let mut accesses = rf_ends.filter_map(|pos| case.graph.get(pos));
    if let Some(plain) = accesses.find(|access| access.ordering == Ordering::NotAtomic) {
        finding.note(format!(
            "GenMC departs from C11 by letting fences synchronise through the plain accesses to {}; C11 needs those to be atomic",
            words::location(case.graph, plain)
        ));
    }
    if case.model.tracks_dependencies() {
        finding.note(format!(
            "{} also orders events by their dependencies, which a trace lacks, so only a rerun confirms this fix, and less may suffice",
            case.model
        ));
    }
    (finding.chain, finding.cycle) = (best.chain, best.cycle);
}
