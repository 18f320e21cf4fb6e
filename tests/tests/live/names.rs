//! What the adapter says of each event.

use crate::genmc::record;
use genmc_trace_tests::load;
use trace::Kind;

fn assert_has(program: &str, expected: &[(Kind, &str, u32)]) {
    let (trace, ran) = record("", "", program);
    ran.succeeded();
    let trace = load(&trace);
    let tables = trace.tree.tables();
    let events: Vec<_> = tables
        .events()
        .map(|(id, event)| (event.kind, tables.label(id), event.source.line))
        .collect();
    for &(kind, start, line) in expected {
        let matches = |event: &(Kind, &str, u32)| {
            event.0 == kind && event.1.starts_with(start) && event.2 == line
        };
        assert!(
            events.iter().any(matches),
            "no {kind:?} {start} on line {line} in {events:#?}"
        );
    }
    let mut files = tables.events().filter(|(_, event)| event.source.is_known());
    assert!(files.all(|(_, event)| tables.name(event.source.file) == program));
    assert!(
        trace
            .run
            .source_text(program)
            .is_some_and(|text| text.contains("int main("))
    );
}

pub fn events_have_their_kinds_names_and_lines() {
    assert_has(
        "tests/programs/names.c",
        &[
            (Kind::Malloc, "MALLOC node#0", 35),
            (Kind::Write, "Wna (node#0_2.value, 16)", 37),
            (Kind::Write, "Wsc (node#0.next, &node#0_2)", 38),
            (Kind::Write, "Wsc (head, &node#0)", 39),
            (Kind::Write, "Wna (grid[1][2], 7)", 40),
            (Kind::Write, "Wna (cell, &grid[1][2])", 41),
            (Kind::Write, "Wna (callback, &nothing)", 42),
            (Kind::ThreadCreate, "THREAD_CREATE [thread 1]", 45),
            (Kind::ThreadStart, "THREAD_START", 23),
            (Kind::BarrierArriveWrite, "UWar (barrier, ", 25),
            (Kind::BarrierWait, "Racq (barrier, ", 46),
            (Kind::LockRead, "CRacq (lock, 0)", 26),
            (Kind::LockWrite, "CWacq (lock, 1)", 26),
            (Kind::Write, "Wsc (balance, -5)", 27),
            (Kind::Write, "Wsc (mask, 4294967295)", 28),
            (Kind::Unlock, "Wrel (lock, 0)", 29),
            (Kind::ThreadJoin, "THREAD_JOIN [thread 1]", 47),
            (Kind::Free, "FREE node#0_2", 49),
        ],
    );
}

pub fn cpp_names_are_demangled() {
    assert_has(
        "tests/programs/names.cpp",
        &[(Kind::Write, "Wrel (bank::balance, -3)", 10)],
    );
}
