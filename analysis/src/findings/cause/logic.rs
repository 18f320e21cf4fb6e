//! Explains a failure that no order and no fence rules out.

use super::repairs::Repairs;
use super::{Case, Failure, advice, interleaving, slots};
use crate::findings::{Explanation, FindingKind, words};
use trace::relations::Relations;
use trace::{Event, MemoryModel, Omissions, Ordering};

pub fn explain(finding: &mut Explanation, case: &Case, omissions: Omissions) {
    if explain_plain_flag(finding, case) {
        return;
    }
    if omissions.location_names || omissions.coherence || omissions.bookkeeping {
        return finding
            .note("no fix was found, but the text lacks names or edges that one could depend on");
    }
    explain_pair(finding, case);
    let is_alone = (case.events.first().zip(case.events.last()))
        .is_none_or(|(a, b)| a.pos.thread == b.pos.thread);
    let Some(order) = interleaving::order(case) else {
        return finding.note(match case.model {
            MemoryModel::Ra => "no interleaving gives this execution, but RA allows it whatever the orders: it treats seq_cst as release and acquire",
            _ => "no interleaving gives this execution, but no order of an atomic access rules it out, and no fence next to one",
        });
    };
    if is_alone {
        return finding.note("no memory ordering helps, so the logic is at fault: no other thread has a part in this");
    }
    // Atomic writes in no order are legal, so GenMC's word on them is no fault by itself.
    let are_atomic_writes = matches!(case.failure, Failure::Unordered { .. })
        && (case
            .failure
            .ends()
            .into_iter()
            .filter_map(|pos| case.graph.get(pos)))
        .all(|event| event.kind.is_write() && event.ordering != Ordering::NotAtomic);
    let verdict = if are_atomic_writes {
        ""
    } else {
        ", so the logic is at fault"
    };
    finding.note(format!(
        "no memory ordering helps{verdict}: a plain interleaving of the threads gives this execution"
    ));
    if !are_atomic_writes || finding.kind != FindingKind::Warning {
        finding.interleaving = interleaving::markers(finding, case, &order);
    }
}

/// Says why nothing can order the two events of a race, or an access and a free.
fn explain_pair(finding: &mut Explanation, case: &Case) {
    let ends: Vec<_> = (case
        .failure
        .ends()
        .into_iter()
        .filter_map(|pos| case.graph.get(pos)))
    .collect();
    let (Failure::Unordered { .. }, &[first, second]) = (case.failure, &ends[..]) else {
        return;
    };
    let relations = Relations::of_events(case.events.clone(), case.model);
    let leads = |from: &Event, to: &Event| relations.causes([to.pos]).contains(&from.pos);
    let (earlier, later) = (words::named(first), words::named(second));
    if leads(second, first) {
        let noun = words::noun(second);
        finding.note(format!(
            "po and rf lead from {later} to {earlier}, so the {noun} really comes first"
        ));
    } else if second.rf() == Some(first.pos) {
        finding.note(format!(
            "{later} sees {earlier}, but a read cannot order itself after its own write"
        ));
        let location = words::location(case.graph, first);
        finding.help.push(format!(
            "if {location} is meant to pass a message, make all its accesses atomic"
        ));
    } else if !leads(first, second)
        && second
            .rf()
            .is_none_or(|write| write.thread == second.pos.thread)
    {
        finding.note(format!(
            "no chain of po and rf leads from {earlier} to {later}, or back"
        ));
    }
}

/// Whether the failure goes away if a plain variable that passes a message is made atomic. That is
/// no change of an order, so it is advice, and not among the fixes.
fn explain_plain_flag(finding: &mut Explanation, case: &Case) -> bool {
    let mut all = slots::plain_flags(case.graph, &case.events, &case.failure.ends());
    // A plain access that races with nothing is protected data, and no flag.
    let relations = Relations::of_events(case.events.clone(), case.model);
    all.retain(|slot| match slot {
        slots::Slot::Order { events, .. } => events.iter().any(|&pos| {
            let others = relations.concurrent_accesses(pos).into_iter().chain([pos]);
            let accesses: Vec<_> = others.filter_map(|pos| case.graph.get(pos)).collect();
            accesses.len() > 1 && accesses.iter().any(|access| access.kind.is_write())
        }),
        slots::Slot::Fence { .. } => false,
    });
    if all.is_empty() {
        return false;
    }
    all.extend(case.slots());
    let mut repairs = Repairs::new(&case.events, all, case.failure, case.model);
    let Some(best) = repairs.find().fixes.into_iter().next() else {
        return false;
    };
    let fix = advice::fix(case, &mut repairs, &best);
    if let Some(cure) = repairs.trial.cure(best) {
        super::reason::explain(finding, case, &cure, &fix);
    }
    finding.note("plain accesses never synchronise, not even through fences, so no order or fence helps by itself");
    finding
        .help
        .extend(fix.changes.into_iter().map(|change| change.advice));
    (finding.chain, finding.cycle) = (fix.chain, fix.cycle);
    true
}
