//! `genmc-trace run` on a litmus test.

use crate::{example, explore};
use genmc_trace_tests::{cli, cli_command, info, load, run};
use runner::{Job, Model, Stop, Update};
use std::fs;
use trace::StopReason;

#[test]
fn prints_what_herd_prints_without_genmc() {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut command = cli_command();
    command
        .env("GENMC", "absent")
        .args(["run", "examples/sb.litmus", "--model", "sc", "-o"]);
    let expected = r"Test SB Allowed
States 3
0:r0=0; 1:r0=1;
0:r0=1; 1:r0=0;
0:r0=1; 1:r0=1;
No
Witnesses
Positive: 0 Negative: 3
Condition exists (0:r0=0 /\ 1:r0=0)
Observation SB Never 0 3
";
    let ran = run(command.arg(output.path())).succeeded();
    assert_eq!(ran.stdout, expected);
    let info = info(output.path());
    assert_eq!(
        (&info["complete"], &info["inconsistent"]),
        (&3.into(), &1.into())
    );
    assert_eq!(
        (&info["model"], &info["finished"]),
        (&"SC".into(), &true.into())
    );
    ran.said(&format!("{} steps, 3 complete", info["steps"]));
}

#[test]
fn answers_as_herd_does_where_its_format_surprises() {
    let output = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for (name, lines) in [
        ("implication", "[x]=1;\nNo\n"),
        ("atomic-init", "0:r0=1;\nOk\n"),
        ("leading-zero", "0:r0=10;\nOk\n"),
        (
            "title-with-extra-words",
            "extra-words Allowed\nStates 1\n[x]=1;\nOk\n",
        ),
        ("unset-register", "States 1\n0:r3=0; [x]=1;\nOk\n"),
        ("utf16", "MP Allowed\nStates 3\n"),
    ] {
        let test = format!("tests/fixtures/litmus/{name}.litmus");
        let printed = cli(&[&"run", &test, &"-o", &output]).succeeded().stdout;
        assert!(printed.contains(lines), "{name}: {printed}");
    }
}

#[test]
fn a_refused_run_leaves_the_older_output() {
    let folder = tempfile::tempdir().unwrap();
    let (test, output) = (folder.path().join("bad.litmus"), folder.path().join("out"));
    fs::write(&test, "C bad\n{}\nP0() {\n  while (1) {}\n}\n").unwrap();
    fs::write(&output, "older").unwrap();
    cli(&[&"run", &test, &"-o", &output])
        .exited(2)
        .said("error: a `while` loop is not supported\n")
        .said("bad.litmus:4:3\n")
        .said("4 |   while (1) {}\n  |   ^^^^^\n");
    let options = [
        ("--model=imm", "not imm"),
        ("-DN=2", "-D does not apply"),
        ("-Iinclude", "-I does not apply"),
        ("--estimate", "--estimate does not apply"),
        ("--genmc=genmc", "--genmc does not apply"),
        ("-- -sc", "after `--` does not apply"),
    ];
    for (option, words) in options {
        let mut command = cli_command();
        command
            .args(["run", "examples/mp.litmus", "-o"])
            .arg(&output);
        run(command.args(option.split(' '))).exited(2).said(words);
    }
    assert_eq!(fs::read_to_string(&output).unwrap(), "older");
}

#[test]
fn the_step_limit_stops_only_the_recording() {
    let output = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for limit in [1, 2, 10] {
        let option = format!("--max-steps={limit}");
        let ran = cli(&[
            &"run",
            &"examples/iriw.litmus",
            &"-o",
            &output,
            &option,
            &"--no-sources",
        ]);
        let ran = ran.succeeded().said(&format!("stopped at {limit} step"));
        assert!(ran.stdout.ends_with("Sometimes 1 15\n"));
        let trace = load(&output);
        assert_eq!(trace.tree.step_count(), limit);
        assert_eq!(trace.run.end.unwrap().reason(), StopReason::StepLimit);
        assert_eq!(trace.run.files[0].content, None);
    }
}

#[test]
fn a_test_that_explodes_can_be_stopped() {
    let threads = (0..64).map(|n| format!("P{n}(atomic_int *x) {{ atomic_fetch_add(x, 1); }}\n"));
    let text = format!("C explodes {{}}\n{}", threads.collect::<String>());
    let folder = tempfile::tempdir().unwrap();
    let job = Job {
        program: folder.path().join("explodes.litmus"),
        output: folder.path().join("out.gtrace"),
        ..Job::default()
    };
    fs::write(&job.program, &text).unwrap();
    let (stop, mut steps) = (Stop::default(), 0);
    let outcome = runner::run(&job, &stop, &mut |update| match update {
        Update::Progress(counts) => {
            steps = counts.steps;
            stop.request();
        }
        other => assert!(matches!(other, Update::Note(_)), "{other:?}"),
    });
    assert_eq!(outcome.unwrap().status, 143);
    let trace = load(&job.output);
    assert_eq!(trace.run.end.unwrap().reason(), StopReason::Cancelled);
    assert_eq!(trace.tree.step_count() as u64, steps);
    assert_eq!(trace::check(&trace, 1), []);

    let stopped = runner::explore_litmus("a.litmus", &text, Model::Sc, &stop, &mut |_| {}).unwrap();
    assert!(stopped.verdict.is_none() && !stopped.trace.run.is_finished());
}

#[test]
fn a_division_by_zero_is_an_error_at_its_line() {
    let text = example("MP").replace("int r1 =", "r0 = 1 / r0; int r1 =");
    let run = explore(&text, Model::Rc11);
    assert_eq!(run.verdict, None);
    assert_eq!(
        run.notes,
        ["Division by zero: P1 divides by zero on line 15"]
    );
    assert_eq!(run.trace.tree.failing_steps().len(), 1);
    assert_eq!(trace::check(&run.trace, 1), []);
}
