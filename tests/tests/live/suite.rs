//! GenMC's own test programs. `GENMC_TESTS_FLAGS` adds flags, and `GENMC_TESTS_KEEP` names a folder
//! to keep the traces in.

use crate::genmc::{command, printed_counts, scratch_file};
use genmc_trace_tests::{Ran, cli, load, run};
use runner::Verdict;
use runner::doctor::{compare_with_printed, leaves};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A program that takes longer is counted as too large.
pub const LIMITS: &str = "ulimit -t 4; exec \"$@\"";

fn run_limited(genmc: Command) -> Ran {
    let mut shell = Command::new("sh");
    run(shell
        .args(["-c", LIMITS, "sh"])
        .arg(genmc.get_program())
        .args(genmc.get_args()))
}

/// These are the signals with which the kernel enforces [`LIMITS`].
fn is_over_limit(ran: &Ran) -> bool {
    matches!(
        Verdict::from_status(ran.status),
        Verdict::Signal(libc::SIGKILL | libc::SIGXCPU)
    )
}

/// The first variant of each test.
pub fn programs(root: &Path) -> Vec<PathBuf> {
    let folders = ["correct", "wrong"]
        .into_iter()
        .flat_map(|kind| walkdir::WalkDir::new(root.join(kind)).sort_by_file_name());
    let variants = folders
        .flatten()
        .filter(|entry| entry.file_name() == "variants");
    let is_program = |path: &PathBuf| {
        path.extension()
            .is_some_and(|extension| extension == "c" || extension == "cpp")
    };
    let first = |folder: &Path| {
        folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(is_program)
            .min()
    };
    variants.filter_map(|entry| first(entry.path())).collect()
}

/// GenMC's flags and the compiler's, from the first line of the test's file of arguments.
pub fn arguments(test: &Path) -> (String, String) {
    let read = |name: &str| std::fs::read_to_string(test.join(name)).ok();
    let text = read("args.rc11.mo.in").unwrap_or_default();
    let line = text.lines().next().unwrap_or_default();
    let (flags, cflags) = line.split_once('|').unwrap_or(("", line));
    // Some tests name a flag that GenMC no longer has, and folders relative to its source tree.
    let tree = test
        .ancestors()
        .find(|folder| folder.ends_with("tests"))
        .unwrap();
    let (flags, cflags) = (
        flags.replace("-lapor", ""),
        cflags.replace("./tests", &tree.to_string_lossy()),
    );
    let unroll = read("unroll.in")
        .map(|bound| format!("-unroll={}", bound.trim()))
        .unwrap_or_default();
    let own = read("genmc.rc11.mo.in").unwrap_or_default();
    (
        format!(
            "{flags} {unroll} {}",
            own.lines().next().unwrap_or_default()
        ),
        cflags,
    )
}

pub fn genmcs_own_tests_have_the_printed_leaves() {
    let root = PathBuf::from(std::env::var_os("GENMC_TESTS").unwrap());
    let extra = std::env::var("GENMC_TESTS_FLAGS").unwrap_or_default();
    let (mut agreed, mut leaf_count, mut unfinished, mut faults) = (0, 0, Vec::new(), Vec::new());
    let mut too_large = Vec::new();
    for program in programs(&root) {
        let test = program.ancestors().nth(2).unwrap();
        let name = test.strip_prefix(&root).unwrap().display().to_string();
        let ((flags, cflags), path) = (arguments(test), scratch_file());
        let flags = format!(
            "-disable-estimation -disable-mm-detector {} {flags} {extra}",
            leaves::PRINT_FLAGS
        );
        let ran = run_limited(command("GENMC", Some(&path), &flags, &cflags, &program));
        if is_over_limit(&ran) {
            too_large.push(name);
            continue;
        }
        let unpatched = run_limited(command("GENMC_UNPATCHED", None, &flags, &cflags, &program));
        // Close to the limit, the two builds may fall on either side of it. A crash never counts as that.
        let is_conclusive = Verdict::from_status(ran.status).is_conclusive();
        let is_same =
            (ran.status, printed_counts(&ran)) == (unpatched.status, printed_counts(&unpatched));
        if !(is_same || is_conclusive && is_over_limit(&unpatched)) {
            let [ours, theirs] = [&ran, &unpatched].map(|ran| (ran.status, printed_counts(ran)));
            faults.push(format!(
                "{name}: status and counts are {ours:?}, but {theirs:?} unpatched"
            ));
            continue;
        } else if !is_conclusive {
            unfinished.push(format!("{name} ({})", ran.status));
            continue;
        }
        if let Some(folder) = std::env::var_os("GENMC_TESTS_KEEP") {
            std::fs::copy(
                &path,
                Path::new(&folder).join(name.replace('/', "_") + ".gtrace"),
            )
            .unwrap();
        }
        let compared = match cli(&[&"convert", &path, &"-o", &"/dev/null"]).status {
            0 => compare_with_printed(&load(&path), ran.status == 42, &ran.stdout, &ran.stderr),
            _ => Err("it has no text log".into()),
        };
        match compared {
            Ok(count) => (agreed, leaf_count) = (agreed + 1, leaf_count + count),
            Err(reason) => faults.push(format!("{name}: {reason:.400}")),
        }
    }
    println!(
        "{agreed} programs with {leaf_count} leaves agree; {} are too large: {too_large:?}; \
         GenMC, patched or not, cannot run {}: {unfinished:?}",
        too_large.len(),
        unfinished.len()
    );
    assert!(faults.is_empty() && agreed > 0, "{}", faults.join("\n"));
}
