//! Our MPI programs, and the comparison of what we say of a run with what ISP printed.

use crate::{cli, info, repository};
use std::path::{Path, PathBuf};

/// A row of `tests/programs/mpi/runs.tsv`.
#[derive(Debug)]
pub struct IspRun {
    pub name: String,
    pub program: String,
    pub flags: String,
    pub argument: String,
    pub status: i32,
}

impl IspRun {
    pub fn folder() -> PathBuf {
        repository().join("tests/programs/mpi")
    }

    pub fn all() -> Vec<Self> {
        let table = std::fs::read_to_string(Self::folder().join("runs.tsv")).unwrap();
        let row = |line: &str| {
            let cells: Vec<_> = line.split('\t').map(String::from).collect();
            let [name, program, flags, argument, status] = cells.try_into().unwrap();
            let status = status.parse().unwrap();
            Self {
                name,
                program,
                flags,
                argument,
                status,
            }
        };
        table.lines().skip(1).map(row).collect()
    }

    /// `file` is a log or a trace of this run, and `printed` is ISP's standard output.
    pub fn assert_agrees(&self, file: &Path, printed: &str) {
        let after = |start| {
            printed
                .lines()
                .filter_map(move |line: &str| line.strip_prefix(start))
        };
        let begun = after("INTERLEAVING :").count() as u64;
        let deadlocks = after("Detected a DEADLOCK in interleaving ").count() as u64;
        assert!(begun > 0, "{self:?}: {printed}");
        // ISP prints no total after an error.
        let total = after("Total Explored Interleavings: ").next();
        assert!(total.is_none_or(|total| total == begun.to_string()));
        let info = info(file);
        let counts = ["complete", "blocked"].map(|end| info[end].as_u64().unwrap());
        // After a crash the log ends as a cut one does, so that interleaving is shown but not counted.
        let crashes = u64::from(printed.contains("Receiving empty buffer"));
        assert_eq!(counts, [begun - deadlocks - crashes, deadlocks], "{self:?}");

        let explained = cli(&[&"explain", &"--json", &file]).succeeded().json();
        let findings = explained["findings"].as_array().unwrap();
        let of_kind = |kind| findings.iter().filter(move |it| it["kind"] == kind);
        let has_leaks = after("Rank ").any(|rest| rest.ends_with("resource leaks detected."));
        for (kind, is_printed) in [
            ("deadlock", printed.contains("ISP detected deadlock")),
            ("error", total.is_none()),
            ("leak", has_leaks),
            ("warning", printed.contains("List of Irrelevant Barriers")),
        ] {
            assert_eq!(of_kind(kind).count() > 0, is_printed, "{kind} in {self:?}");
        }
        // Where ISP names the line of a failed assertion, an invalid rank or a barrier, so do we.
        let named = after("Rank ").chain(after("0: "));
        for rest in named.filter_map(|text| text.split(&format!("{}:", self.program)).nth(1)) {
            let line: u64 = rest.split(':').next().unwrap().trim().parse().unwrap();
            let mut marks = findings
                .iter()
                .flat_map(|it| it["marks"].as_array().unwrap());
            assert!(marks.any(|mark| mark["line"] == line), "{line} in {self:?}");
        }
    }
}
