//! Happens-before against GenMC's own views, and the findings on GenMC's own tests.

use crate::genmc::{command, has_model, is_v0_20, printed_counts, record, scratch_file};
use crate::{suite, trial};
use analysis::findings::{self, Explanation, FindingKind};
use genmc_trace_tests::{Ran, load, repository, run};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use trace::relations::Relations;
use trace::{End, Graph, Kind, Pos};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    vec![
        trial("debugging::hb_is_genmcs", hb_is_genmcs, &["GENMC"]),
        trial(
            "debugging::printed_output_is_explained_too",
            printed_output_is_explained_too,
            &["GENMC"],
        ),
        trial(
            "debugging::hangs_are_those_of_check_liveness",
            hangs_are_those_of_check_liveness,
            &["GENMC", "GENMC_TESTS"],
        ),
        trial(
            "debugging::genmcs_own_tests_give_their_findings",
            genmcs_own_tests_give_their_findings,
            &["GENMC", "GENMC_TESTS"],
        ),
    ]
}

/// For each execution, each event's greatest index in each thread.
fn printed_views(stderr: &str) -> Vec<Vec<(Pos, Vec<u32>)>> {
    let view = |line: &str| {
        let numbers = line.strip_prefix("hb ")?.split([' ', ':']);
        let numbers: Vec<u32> = numbers.filter_map(|word| word.parse().ok()).collect();
        Some((Pos::new(numbers[0], numbers[1]), numbers[2..].to_vec()))
    };
    let executions = stderr.split("hb-views:\n").skip(1);
    executions
        .map(|text| text.lines().filter_map(view).collect())
        .collect()
}

/// GenMC's view of an event holds what is strictly before it, and writes 0 for nothing. What a
/// read, a start or a join learns shows only in the view of the next event. In v0.20 it is the event's clock.
fn view_as_genmc_has_it(graph: Graph, relations: &Relations, pos: Pos, thread: u32) -> u32 {
    if is_v0_20() {
        return relations.clock(pos, thread).unwrap_or(0);
    }
    let previous = graph.thread(pos.thread).rfind(|event| event.pos < pos);
    let is_fence = graph.get(pos).unwrap().kind == Kind::Fence;
    let holder = (is_fence && thread != pos.thread).then_some(pos);
    let holder = holder.or(previous.map(|event| event.pos));
    holder
        .and_then(|holder| relations.clock(holder, thread))
        .unwrap_or(0)
}

fn hb_is_genmcs() {
    let folders = ["examples", "tests/programs/findings"].map(|name| repository().join(name));
    let files = folders.iter().flat_map(|folder| folder.read_dir().unwrap());
    let mut programs: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    programs.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    programs.sort();
    let (mut executions, mut events) = (0, 0);
    let mut models = vec!["sc", "tso", "ra", "rc11", "imm", "arm8"];
    models.retain(|model| has_model(model));
    for program in &programs {
        for model in &models {
            let flags = format!("-{model} -disable-mm-detector -trace-print-hb");
            let (path, ran) = record(&flags, "-DQUIET", program);
            let context = format!("{} under {model}", program.display());
            assert!([0, 42].contains(&ran.status), "{context}: {}", ran.stderr);
            let trace = load(&path);
            let (tree, model) = (&trace.tree, trace.run.model());
            let mut printed = printed_views(&ran.stderr).into_iter();
            let is_printed = |step| {
                let ends = [End::Complete, End::Blocked, End::Superseded];
                tree.end(step).is_some_and(|end| ends.contains(&end))
            };
            tree.for_each_graph(is_printed, |step, graph| {
                let views = printed.next().expect(&context);
                // GenMC takes an invalid read's rf away, and may have no view of that read yet.
                if tree.is_failing(step) {
                    return;
                }
                let relations = Relations::of(graph, model);
                let unblocked = graph.events().filter(|event| !event.kind.is_block());
                assert_eq!(views.len(), unblocked.count(), "{context}, step {step}");
                for (pos, view) in views {
                    let ours = |thread| view_as_genmc_has_it(graph, &relations, pos, thread);
                    let ours: Vec<_> = (0..view.len() as u32).map(ours).collect();
                    if graph.get(pos).unwrap().kind == Kind::ThreadJoin {
                        // Its view has what it learns as a fence, but not yet the joined thread.
                        let upper = |thread| relations.clock(pos, thread as u32).unwrap_or(0);
                        let is_between = |at: usize| (ours[at]..=upper(at)).contains(&view[at]);
                        assert!(
                            (0..view.len()).all(is_between),
                            "{context}, step {step}, {pos}"
                        );
                    } else {
                        assert_eq!(ours, view, "{context}, step {step}, {pos}");
                    }
                    events += 1;
                }
                executions += 1;
            });
            assert!(printed.next().is_none(), "{context}");
        }
    }
    let programs = programs.len();
    println!("{programs} programs, {models:?}: {events} views in {executions} executions agree");
    assert!(executions > 0);
}

/// Printed graphs have no names for the heap and no kinds for locks.
fn printed_output_is_explained_too() {
    let first_finding = |cflags, program| {
        let flags = "-disable-estimation -print-exec-graphs -print-blocked-execs";
        let ran = run(&mut command("GENMC", None, flags, cflags, program));
        let path = scratch_file();
        std::fs::write(&path, ran.stderr + &ran.stdout).unwrap();
        findings::explain(&load(&path)).remove(0)
    };
    let error = first_finding("-DBUG", "examples/stack.c");
    // v0.20 reports this as a read of uninitialised memory, and prints no name to find the write by.
    let names_line = |help: &String| help.contains(":31 needs release");
    assert!(
        is_v0_20() || error.help.first().is_some_and(names_line),
        "{error:?}"
    );
    let deadlock = first_finding("", "examples/deadlock.c");
    assert_eq!(deadlock.kind, FindingKind::Deadlock);
    assert!(
        deadlock.notes[0].contains("waits for the mutex"),
        "{deadlock:?}"
    );
}

/// GenMC's errors that are about two events.
const PAIRS: [&str; 5] = [
    "Non-atomic race",
    "Unordered writes",
    "Attempt to access freed memory",
    "Double-free error",
    "Malloc-free race",
];

/// One of GenMC's own tests, recorded.
struct OwnTest {
    name: String,
    ran: Ran,
    found: Vec<Explanation>,
}

/// There is none if GenMC does not finish.
fn own_test(program: &Path, checks_liveness: bool) -> Option<OwnTest> {
    let test = program.ancestors().nth(2).unwrap();
    let name = test
        .strip_prefix(own_tests())
        .unwrap()
        .display()
        .to_string();
    let ((flags, cflags), path) = (suite::arguments(test), scratch_file());
    let liveness = if checks_liveness {
        "-check-liveness"
    } else {
        ""
    };
    let flags = flags.replace("-check-liveness", "");
    let flags = format!("-disable-estimation -disable-mm-detector {liveness} {flags}");
    let genmc = command("GENMC", Some(&path), &flags, &cflags, program);
    let ran = run(Command::new("sh")
        .args(["-c", suite::LIMITS, "sh"])
        .arg(genmc.get_program())
        .args(genmc.get_args()));
    [0, 42].contains(&ran.status).then(|| {
        let found = findings::explain(&load(&path));
        OwnTest { name, ran, found }
    })
}

fn own_tests() -> PathBuf {
    std::env::var_os("GENMC_TESTS").unwrap().into()
}

fn genmcs_own_tests_give_their_findings() {
    let mut counts = BTreeMap::<String, u32>::new();
    for program in suite::programs(&own_tests()) {
        let folder = program
            .strip_prefix(own_tests())
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .display();
        let mut count = |what: &str| *counts.entry(format!("{folder}: {what}")).or_default() += 1;
        let Some(OwnTest { name, ran, found }) = own_test(&program, false) else {
            count("GenMC did not finish");
            continue;
        };
        let notes = found.iter().flat_map(|finding| &finding.notes);
        for note in
            notes.filter(|note| note.contains("may be at fault") || note.contains("its limit"))
        {
            count(&format!("{name}: {note}"));
        }
        let Some(error) = found
            .iter()
            .find(|finding| finding.kind == FindingKind::Error)
        else {
            assert_eq!(ran.status, 0, "{name} has no finding");
            count("no error");
            continue;
        };
        // A warning that counts as an error keeps its heading.
        let heading = |word| ran.stdout.rsplit_once(word)?.1.split('!').next();
        let said = heading("Error: ").or(heading("Warning: ")).expect(&name);
        assert!(error.message.starts_with(said), "{name}: {error:?}");
        assert!(!error.lines().is_empty(), "{name}: {error:?}");
        let placed = error.marks.iter().filter(|mark| mark.line.is_some());
        assert!(
            !PAIRS.contains(&said) || placed.count() >= 2,
            "{name}: {error:?}"
        );
        let is_logic = error
            .notes
            .iter()
            .any(|note| note.contains("no memory ordering helps"));
        match (error.fixes.is_empty(), is_logic) {
            (false, _) => count("an error with fixes"),
            (_, true) => count("an error that no ordering helps"),
            _ => count(&format!("neither: {said}")),
        }
    }
    println!("{counts:#?}");
    assert!(counts.contains_key("wrong: an error with fixes"));
    assert!(!counts.keys().any(|key| key.contains("may be at fault")));
}

/// GenMC's check takes no notice of pruned threads, so it may find more; `explain` then says so.
fn hangs_are_those_of_check_liveness() {
    let (mut counts, mut disagreements) = (BTreeMap::<_, Vec<String>>::new(), Vec::new());
    for program in suite::programs(&own_tests()) {
        let is_stuck = |finding: &Explanation| finding.kind == FindingKind::Deadlock;
        let may_hang = |test: &OwnTest| test.ran.status == 0 && printed_counts(&test.ran).1 > 0;
        let Some(without) = own_test(&program, false).filter(may_hang) else {
            continue;
        };
        let checked = own_test(&program, true);
        let error = checked.as_ref().map(|checked| {
            checked
                .found
                .iter()
                .find(|finding| finding.kind == FindingKind::Error)
        });
        let is_doubted = |error: &Explanation| {
            error
                .notes
                .iter()
                .any(|note| note.contains("need not be a hang"))
        };
        let verdict = match (without.found.iter().any(is_stuck), error) {
            (false, Some(None)) => "neither finds a hang",
            (true, Some(Some(_))) => "both find one",
            (true, None) if !without.found.iter().any(Explanation::is_hang) => {
                "a deadlock of mutexes, and GenMC's check does not finish"
            }
            (false, Some(Some(error))) if is_doubted(error) => {
                "only GenMC reports one, which is doubtful"
            }
            (false, None) => "no hang, and GenMC's check does not finish",
            _ => {
                disagreements.push(without.name);
                continue;
            }
        };
        counts.entry(verdict).or_default().push(without.name);
    }
    for (verdict, names) in &counts {
        println!(
            "{verdict}: {} {:?}",
            names.len(),
            &names[..names.len().min(20)]
        );
    }
    assert!(
        disagreements.is_empty() && counts.contains_key("both find one"),
        "{disagreements:?}"
    );
}
