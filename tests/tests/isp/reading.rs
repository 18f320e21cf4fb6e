//! Logs as people save them, cut and bad logs, and the way back to text.

use crate::{all_logs, log, read, text};
use genmc_trace_tests::{cli, info, load};
use std::fs;
use trace::Trace;

fn written(trace: &Trace) -> String {
    let mut bytes = Vec::new();
    trace::text::write_own_log(trace, &Default::default(), &mut bytes)
        .unwrap()
        .unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_log_comes_back_from_a_trace_byte_for_byte() {
    for path in all_logs() {
        let mut saved = Vec::new();
        trace::file::save_restarting_every(3, &load(&path), &mut saved).unwrap();
        let original = fs::read_to_string(&path).unwrap();
        // A leak is written under the interleaving that has it.
        let mut interleaving = "";
        let renumbered = original.lines().map(|line| match line.split_once(' ') {
            Some((_, rest)) if line.contains(" Leak ") => format!("{interleaving} {rest}\n"),
            parts => {
                interleaving = parts.unwrap_or_default().0;
                format!("{line}\n")
            }
        });
        assert_eq!(
            written(&read(saved).unwrap()),
            String::from_iter(renumbered),
            "{path:?}"
        );
    }
}

#[test]
fn convert_writes_a_trace_the_log_again_and_json_lines() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("run.gtrace");
    cli(&[&"convert", &log("assertion"), &"-o", &trace]).succeeded();
    assert_eq!(
        cli(&[&"convert", &trace]).succeeded().stdout,
        text("assertion")
    );
    let lines = cli(&[&"convert", &"--to", &"jsonl", &trace])
        .succeeded()
        .stdout;
    let events = lines
        .lines()
        .filter(|line| line.contains(r#""record":"event""#));
    assert_eq!(events.clone().count(), 22);
    assert_eq!(
        events
            .filter(|line| line.contains(r#""role":"receive""#))
            .count(),
        3
    );
}

#[test]
fn check_fails_on_a_cut_log() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut.log");
    fs::write(&path, &text("wildcard")[..1000]).unwrap();
    cli(&[&"check", &path])
        .exited(1)
        .said("line 12: the log is cut short in interleaving 2");
    cli(&[&"check", &log("wildcard")]).succeeded();
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    for name in [
        "assertion",
        "barriers",
        "leak",
        "mismatch-reported",
        "deadlock",
    ] {
        let clean = text(name);
        let each_line =
            |prefix: &str| String::from_iter(clean.lines().map(|line| format!("{prefix}{line}\n")));
        let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16());
        let texts = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', "  \n\n"),
            clean.replace(" { ", "\t{  "),
            clean.trim_end().into(),
            format!("\u{feff}{clean}"),
            format!("Here is my log:\n```text\n{clean}```\n"),
            each_line("    "),
            each_line("> "),
            each_line("12: "),
            each_line("2026-03-01T10:00:00.1234567Z "),
        ];
        let variants = texts.map(String::into_bytes).into_iter();
        for variant in variants.chain([utf16.flat_map(u16::to_le_bytes).collect()]) {
            let trace = read(&variant).unwrap();
            assert_eq!((written(&trace), trace.warnings), (clean.clone(), vec![]));
        }
    }
}

#[test]
fn paths_and_messages_may_hold_spaces_and_the_log_s_own_words() {
    let log = (text("assertion").replace("11 assertion.c", "17 my files/é {1}.c"))
        .replace("30 Assertion `first == 0' failed.", "17 File: 1 Function:");
    assert_eq!(written(&read(&log).unwrap()), log);
}

#[test]
fn a_log_that_is_cut_anywhere_gives_its_whole_interleavings() {
    for name in [
        "deadlock",
        "deadlock-blocking",
        "assertion",
        "nonblocking",
        "collectives",
    ] {
        let whole = text(name);
        // Where each interleaving ends, not counting its last line break.
        let (mut ends, mut offset) = (std::collections::BTreeMap::new(), 0);
        for line in whole.lines() {
            ends.extend(
                line.split_once(' ')
                    .map(|(number, _)| (number, offset + line.len())),
            );
            offset += line.len() + 1;
        }
        for length in 1..whole.len() {
            let trace = read(&whole[..length]).unwrap_or_else(|error| panic!("{length}: {error}"));
            let total = trace.tree.total();
            let context = format!("{name} cut at {length}");
            // Only the last digit of an assertion's line is lost, which cannot be known.
            if name == "assertion" && length == whole.len() - 2 {
                assert!(trace.warnings[0].to_string().contains("may be cut short"));
                continue;
            }
            let expected = ends.values().filter(|&&end| end <= length).count() as u64;
            assert_eq!(total.complete + total.blocked, expected, "{context}");
            let is_at_end = ends.values().any(|&end| (end..=end + 1).contains(&length));
            assert_eq!(trace.warnings.is_empty(), is_at_end, "{context}");
            assert_eq!(trace.run.is_finished(), is_at_end, "{context}");
        }
    }
}

#[test]
fn a_bad_line_is_named_by_its_number() {
    let whole = text("deadlock");
    let cases = [
        (
            "1 0 0 1 2 Recv",
            "1 0 0 x 2 Recv",
            "line 2: expected the call's place in program order, but found `x`",
        ),
        (
            "1 1 1 4 6 Finalize { } { }",
            "1 1 1 4 6 Finalize { }",
            "line 6: expected `{`, but found `Match:`",
        ),
        (
            "1 1 1 4",
            "1 1 2 4",
            "line 6: call 2 of rank 1 is out of order",
        ),
        (
            "1 2 0 3",
            "1 7 0 3",
            "line 7: it names rank 7, but the log has 3 ranks",
        ),
        (
            "Match: 0 1",
            "Match: 0 9",
            "line 7: it names call 9 of rank 0, which interleaving 1 lacks",
        ),
        (
            "{ 2 }",
            "{ 0 }",
            "line 3: it lists call 0 among the later calls",
        ),
        ("0_0:1:2:", "0_0;1", "line 2: expected a communicator"),
        (
            "2 0 0 1 9",
            "4 0 0 1 9",
            "line 9: it is of interleaving 4, and follows a line of interleaving 1",
        ),
        (
            "2 DEADLOCK",
            "Segmentation fault",
            "line 15: expected the number of an interleaving",
        ),
        (
            "2 DEADLOCK",
            "2 DEADLOCK\n3",
            "line 16: a number alone starts a second log",
        ),
        (
            "3\n",
            "",
            "line 1: the line before a log's first call must be the number of ranks",
        ),
        ("3\n", "5000\n", "to the limit of 4096"),
    ];
    for (good, bad, message) in cases {
        let error = read(whole.replacen(good, bad, 1)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    // Whichever line is spoilt, that is the one that is named.
    for spoilt in 2..=whole.lines().count() {
        let lines = whole.lines().zip(1..);
        let lines = lines.map(|(line, number)| if number == spoilt { "garbage" } else { line });
        let error = read(Vec::from_iter(lines).join("\n") + "\n")
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(&format!("line {spoilt}: ")), "{error}");
    }
}

#[test]
fn a_match_that_only_one_side_has_is_a_fault() {
    let trace = read(text("deadlock").replacen("Match: 0 1", "Match: 0 0", 1)).unwrap();
    assert!(
        trace::check(&trace, 1)[0]
            .reason
            .contains("which does not match it")
    );
}

#[test]
fn what_isp_printed_is_told_from_its_log() {
    cli(&[&"info", &log("teams").with_extension("printed")])
        .exited(2)
        .said("`-l FILE`");
}

#[test]
fn sources_are_found_beside_the_log_and_nothing_else_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let sources = |named: &str| {
        fs::write(
            path("run.log"),
            text("deadlock").replace("deadlock.c", named),
        )
        .unwrap();
        cli(&[&"convert", &path("run.log"), &"-o", &path("run.gtrace")]).succeeded();
        info(&path("run.gtrace"))["sources"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(sources("deadlock.c"), 0);
    fs::write(path("deadlock.c"), "int main() {}").unwrap();
    fs::write(path("notes.txt"), "private").unwrap();
    assert_eq!(sources("deadlock.c"), 1);
    assert_eq!(sources("/on/the/cluster/deadlock.c"), 1);
    assert_eq!(sources("notes.txt"), 0);
}
