//! GenMC's output as older releases print it, and as logs, terminals and people leave it.

use genmc_trace_model::{
    Cursor, Error, Input, Kind, Link, Omissions, Pos, Report, StepId, Trace, check, check_graph,
};
use std::io::Write;

const RACE: &str = include_str!("../../tests/fixtures/reading/old-format-race.txt");
const STDOUT: &str = include_str!("../../tests/fixtures/printed/stack-bug-stdout.txt");
const STDERR: &str = include_str!("../../tests/fixtures/printed/stack-bug-stderr.txt");

/// In the spelling of v0.6 and v0.7, which have no coherence lines and no thread in a join.
const OLD_ASSERTION: &str = "\
Error detected: Safety violation!
Event (0, 8) in graph:
<-1, 0> main:
	(0, 0): B
	(0, 1): M
	(0, 2): Wrlx (sum, 0) L.20
	(0, 3): TC [forks 1] L.21
	(0, 4): TC [forks 2] L.22
	(0, 5): TJ L.23
	(0, 6): TJ L.24
	(0, 7): D L.25
	(0, 8): Rrlx (sum, 1) [(2, 3)] L.26
<0, 1> add:
	(1, 0): B
	(1, 1): Uacq (sum, 0) [(0, 2)] L.7: lock.h
	(1, 2): Uacq (sum, 1) L.7: lock.h
	(1, 3): E
<0, 2> set:
	(2, 0): B symmetric with 1
	(2, 1): Fmb L.11
	(2, 2): Cacq (flag, 0) [INIT] L.12    <== fails
	(2, 3): Wrlx (sum, 1) L.13
	(2, 4): E

Assertion violation: sum == 2
Number of complete executions explored: 3
Total wall-clock time: 0.02s
";

fn read(bytes: impl AsRef<[u8]>) -> Result<Trace, Error> {
    let trace = Trace::read(Input::from_reader(bytes.as_ref()))?;
    assert_eq!(check(&trace, 5), []);
    Ok(trace)
}

#[track_caller]
fn error_of(trace: &Trace) -> &(StepId, Report) {
    let mut reports = trace.tree.reports().iter();
    reports
        .find(|(_, report)| report.is_error)
        .expect("an error")
}

fn omissions(trace: &Trace) -> Omissions {
    let mut cursor = Cursor::default();
    Omissions::of(&trace.run, cursor.seek(&trace.tree, error_of(trace).0))
}

/// All that was read: each step's hash, the reports and the warnings.
fn content(bytes: impl AsRef<[u8]>) -> String {
    let Trace { tree, warnings, .. } = read(bytes).unwrap();
    let mut cursor = Cursor::default();
    let hashes: Vec<_> = tree
        .steps()
        .map(|step| cursor.seek(&tree, step).hash())
        .collect();
    format!("{hashes:?} {:?} {warnings:?}", tree.reports())
}

#[test]
fn the_abbreviations_of_old_releases_are_read() {
    let trace = read(OLD_ASSERTION).unwrap();
    let (step, report) = error_of(&trace);
    assert_eq!(report.message, "Assertion violation: sum == 2");
    let mut cursor = Cursor::default();
    let graph = cursor.seek(&trace.tree, *step);
    assert_eq!(check_graph(&trace, *step, graph), Ok(()));
    let at = |thread, index| graph.get(Pos::new(thread, index)).unwrap();
    let line = |thread, index| {
        graph
            .tables()
            .label(graph.id_at(Pos::new(thread, index)).unwrap())
    };
    assert_eq!(line(1, 1), "URacq (sum, 0) [(0, 2)]");
    assert_eq!(line(1, 2), "UWacq (sum, 1)");
    assert_eq!(line(2, 2), "CRacq (flag, 0) [INIT]");
    assert_eq!(
        (at(0, 1).kind, at(0, 7).kind),
        (Kind::StackAlloc, Kind::Free)
    );
    assert_eq!((at(0, 5).child(), at(0, 6).child()), (Some(1), Some(2)));
    let source = at(1, 1).source;
    assert_eq!(
        (graph.tables().name(source.file), source.line),
        ("lock.h", 7)
    );
    // The text does not say which of the two threads wrote last, and we do not guess.
    assert_eq!(at(2, 3).link, Link::None);
    let omissions = omissions(&trace);
    assert!(omissions.coherence && !omissions.events && !omissions.bookkeeping);
}

#[test]
fn prefixes_colours_fences_and_prompts_make_no_difference() {
    let prefixes: [fn(usize) -> String; 7] = [
        |_| "> ".into(),
        |_| "12: ".into(),
        |_| "verify-1  | ".into(),
        |_| "// ".into(),
        |n| format!("[{:9.3}] ", 95.0 + n as f64 / 7.0),
        |n| format!("check\tRun GenMC\t2026-01-02T03:04:{:02}.{n}Z ", n % 60),
        |n| format!("\x1b[3{}m", n % 8),
    ];
    for clean in [RACE, OLD_ASSERTION, &format!("{STDERR}{STDOUT}")] {
        for prefix in prefixes {
            let lines = clean.lines().enumerate();
            let text: String = lines
                .map(|(n, line)| format!("{}{line}\n", prefix(n)))
                .collect();
            assert_eq!(content(text), content(clean), "{}", prefix(1));
        }
        for ending in [
            "```\nIs this a bug?\n",
            "ada@host:~/queue$ ",
            "make: *** [all] Error 42\n",
        ] {
            assert_eq!(
                content(format!("{clean}{ending}")),
                content(clean),
                "{ending}"
            );
        }
    }
}

#[test]
fn packed_text_and_packed_traces_are_unpacked() {
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let recorded = include_bytes!("../../examples/traces/stack-bug.gtrace");
    for bytes in [STDOUT.as_bytes(), recorded] {
        assert_eq!(content(gzip(bytes)), content(bytes));
        assert_eq!(content(zstd::encode_all(bytes, 3).unwrap()), content(bytes));
    }
    let packed = gzip(STDOUT.as_bytes());
    let cut = read(&packed[..packed.len() - 20]).unwrap();
    assert!(!cut.run.is_finished() && error_of(&cut).1.kind.starts_with("Attempt"));
    let refusal = read(b"\xfd7zXZ\0 and so on").unwrap_err().to_string();
    assert!(refusal.contains("xz"), "{refusal}");
}

#[test]
fn an_error_survives_a_cut_at_any_byte_after_its_heading() {
    for text in [RACE, OLD_ASSERTION, STDOUT] {
        let whole = read(text).unwrap();
        let heading = text.find("Error").unwrap();
        let last_event = text.rfind("\t(").unwrap();
        for end in heading + text[heading..].find('!').unwrap() + 1..text.len() {
            let cut = read(&text[..end]).unwrap_or_else(|error| panic!("{end}: {error}"));
            assert_eq!(error_of(&cut).1.kind, error_of(&whole).1.kind, "{end}");
            assert!(omissions(&cut).events || end > last_event, "{end}");
        }
    }
}

#[test]
fn an_error_survives_the_loss_of_any_number_of_first_lines() {
    for (text, last_sign) in [(OLD_ASSERTION, "Assertion"), (STDOUT, "*** Verification")] {
        let starts = text.match_indices('\n').map(|(at, _)| at + 1);
        for start in starts.filter(|&start| start <= text.find(last_sign).unwrap()) {
            let tail = read(&text[start..]).unwrap_or_else(|error| panic!("{start}: {error}"));
            assert_eq!(tail.tree.total().failing, 1, "{start}");
        }
    }
}

#[test]
fn an_abridged_report_keeps_the_events_that_it_has() {
    let (start, end) = (
        OLD_ASSERTION.find("\t(0, 2)"),
        OLD_ASSERTION.find("\t(0, 8)"),
    );
    let mut text = OLD_ASSERTION.to_owned();
    text.replace_range(start.unwrap()..end.unwrap(), "...\n");
    let trace = read(text).unwrap();
    assert_eq!(error_of(&trace).1.event, Some(Pos::new(0, 8)));
    assert!(omissions(&trace).events);
}

#[test]
fn a_refusal_names_the_true_cause() {
    let banner = "GenMC v0.13.0 (LLVM 19.1.7)\n";
    let graph = "<-1, 0> main:\n(0, 1): Wna (x, 1)\n(0, 2): THREAD_END\n\n";
    for (text, cause) in [
        (
            format!("{banner}a.c:3:1: error: unknown type name 'foo'\n"),
            "unknown type name",
        ),
        ("BUG: Failure at Graph.cpp:7/add()!\n".into(), "Graph.cpp:7"),
        (
            format!("{banner}*** Compilation complete.\n"),
            "ends before its verdict",
        ),
        (
            "(1, 4): Wna (x, 1)\n".into(),
            "begins in the middle of a graph",
        ),
        (
            graph.replace("(x, 1)", "(x, one)") + graph,
            "line 2: expected `(location, value)`",
        ),
        (format!("{RACE}{RACE}"), "second run"),
    ] {
        let refusal = read(text).unwrap_err().to_string();
        assert!(
            refusal.contains(cause) && !refusal.contains("nthreads"),
            "{refusal}"
        );
    }
}
