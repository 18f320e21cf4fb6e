//! The errors and warnings of an interleaving.
//!
//! A report's `event` is the call that it is about. If there is none, as for an assertion or a
//! datatype, that is the rank's last call, and `line` says where to look.

use super::calls::Structure;
use super::interleaving::{Call, Interleaving};
use super::words::{ABORT, ASSERTION, INVALID_RANK, IRRELEVANT_BARRIER, MISMATCH, VANISHED};
use crate::{OperationRole, Pos, Report, Source, Tables};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

fn report(kind: &str, message: impl Into<String>, event: Option<Pos>) -> Report {
    Report {
        kind: kind.into(),
        message: message.into(),
        event,
        ..Report::default()
    }
}

fn at_line(tables: &Tables, source: Source, report: Report) -> Report {
    Report {
        line: Some((tables.name(source.file).into(), source.line)),
        ..report
    }
}

fn last_call(interleaving: &Interleaving, rank: u32) -> Pos {
    let calls = &interleaving.calls;
    let last = calls[..calls.partition_point(|call| call.pos.thread <= rank)].last();
    let own = last.map(|call| call.pos).filter(|pos| pos.thread == rank);
    own.unwrap_or(Pos::new(rank, 0))
}

/// What made ISP stop. For all but an assertion, the log just ends.
pub fn error(tables: &Tables, interleaving: &Interleaving, ranks: u32) -> Option<Report> {
    let stopper = |call: &Call| {
        let is_invalid = |&peer: &i64| !(0..ranks.into()).contains(&peer);
        let (kind, message) = match call.peer().filter(is_invalid) {
            _ if call.issue.is_some() => return None,
            Some(peer) => (
                INVALID_RANK,
                format!("there is no rank {peer} among {ranks}"),
            ),
            None if tables.name(call.name) == "Abort" => (ABORT, String::new()),
            None => return None,
        };
        Some(report(kind, message, Some(call.pos)))
    };
    let error = match &interleaving.assertion {
        Some(assertion) => {
            let event = Some(last_call(interleaving, assertion.rank));
            let failure = report(ASSERTION, &assertion.message, event);
            at_line(tables, assertion.source, failure)
        }
        None => interleaving.last_calls().find_map(stopper)?,
    };
    Some(Report {
        is_error: true,
        ..error
    })
}

/// For a log that ends in an unfinished interleaving. A rank that ISP had let go on made no
/// further call. The last rank's list proves nothing, since it may be the log that is cut.
pub fn vanished(interleaving: &Interleaving, ranks: u32) -> Option<Report> {
    let is_gone = |call: &&Call| {
        let may_run_on = call.makes_request || call.role == OperationRole::Send;
        call.issue.is_some()
            && call.role != OperationRole::End
            && (call.pos.thread + 1 < ranks || !may_run_on)
    };
    let call = interleaving.last_calls().find(is_gone)?;
    let message = "this is its last call; it then crashed or exited, or failed an assertion whose \
                   line is cut from the log";
    Some(Report {
        is_error: true,
        ..report(VANISHED, message, Some(call.pos))
    })
}

/// One for each object. An object that is listed under two interleavings' numbers counts once.
pub fn leaks(tables: &Tables, interleaving: &Interleaving) -> Vec<Report> {
    let mut counts = IndexMap::<_, FxHashMap<u64, usize>, FxBuildHasher>::default();
    for leak in &interleaving.leaks {
        let key = (leak.rank, leak.kind.as_str(), leak.source);
        *counts
            .entry(key)
            .or_default()
            .entry(leak.seen_in)
            .or_default() += 1;
    }
    if counts.is_empty() {
        return Vec::new();
    }
    let calls = interleaving.calls.iter();
    let makers: FxHashMap<_, _> =
        (calls.map(|call| ((call.pos.thread, call.source), call.pos))).collect();
    let reports = counts
        .into_iter()
        .flat_map(|((rank, kind, source), counts)| {
            let maker = makers.get(&(rank, source)).copied();
            let event = maker.unwrap_or_else(|| last_call(interleaving, rank));
            let leak = at_line(tables, source, report(kind, "", Some(event)));
            std::iter::repeat_n(leak, counts.into_values().max().unwrap_or(0))
        });
    reports.collect()
}

/// `lines` are those of a send and its receive, or the one of a collective, again and again.
pub fn mismatches(tables: &Tables, structure: &Structure, mut lines: &[Source]) -> Vec<Report> {
    if lines.is_empty() {
        return Vec::new();
    }
    let interleaving = structure.interleaving;
    let mut meetings = FxHashMap::<Vec<Source>, _>::default();
    for call in interleaving.calls.iter().rev() {
        if call.role == OperationRole::Collective {
            meetings.insert(vec![call.source], (call.pos, None));
        } else if let Some(send) = call.send().and_then(|pos| interleaving.call(pos)) {
            meetings.insert(vec![send.source, call.source], (send.pos, Some(call.pos)));
        }
    }
    let mut reports = Vec::new();
    while let Some(&first) = lines.first() {
        let pair = lines.get(..2).and_then(|pair| meetings.get(pair));
        let calls = pair.or_else(|| meetings.get(&lines[..1]));
        let message = match pair {
            Some(_) => "the send and the receive that takes it name different datatypes",
            None => "the calls that match here name different datatypes",
        };
        let mismatch = Report {
            conflicting: calls.and_then(|&(_, receive)| receive),
            ..report(MISMATCH, message, calls.map(|&(first, _)| first))
        };
        reports.push(at_line(tables, first, mismatch));
        lines = &lines[1 + usize::from(pair.is_some())..];
    }
    reports
}

/// One for each time that a barrier is irrelevant. The log gives the line of each member, and not
/// which round of a loop it means.
pub fn irrelevant_barriers(tables: &Tables, structure: &Structure) -> Vec<Report> {
    let mut lines = structure.interleaving.irrelevant_barriers.as_slice();
    if lines.is_empty() {
        return Vec::new();
    }
    let mut rounds = IndexMap::<Vec<Source>, (Vec<Pos>, usize), FxBuildHasher>::default();
    for members in &structure.groups {
        let first = structure.call(members[0]);
        if tables.name(first.name) == "Barrier" {
            let sources = members.iter().map(|&at| structure.call(at).source);
            let (firsts, _) = rounds.entry(sources.collect()).or_default();
            firsts.push(first.pos);
        }
    }
    let mut sizes: Vec<_> = rounds.keys().map(Vec::len).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    sizes.dedup();
    let mut reports = Vec::new();
    while let Some(&first) = lines.first() {
        let is_left = |&size: &usize| {
            let known = lines.get(..size).and_then(|sources| rounds.get(sources));
            known.is_some_and(|(firsts, irrelevant)| *irrelevant < firsts.len())
        };
        let size = sizes.iter().copied().find(is_left);
        match size {
            Some(size) => rounds[&lines[..size]].1 += 1,
            None => reports.push(at_line(tables, first, report(IRRELEVANT_BARRIER, "", None))),
        }
        lines = &lines[size.unwrap_or(1)..];
    }
    for (sources, (firsts, irrelevant)) in &rounds {
        let message = match firsts.len() {
            1 => "it can be removed: ISP finds that it keeps no send from a receive".into(),
            times if times == *irrelevant => format!(
                "it can be removed: ISP finds that in none of the {times} times that it is passed does it keep a \
                 send from a receive"
            ),
            times => format!(
                "ISP finds it irrelevant in only {irrelevant} of the {times} times that it is passed, so the line \
                 has to stay"
            ),
        };
        let barrier = |&first| report(IRRELEVANT_BARRIER, &message, Some(first));
        let barriers = firsts[..*irrelevant].iter().map(barrier);
        reports.extend(barriers.map(|barrier| at_line(tables, sources[0], barrier)));
    }
    reports
}
