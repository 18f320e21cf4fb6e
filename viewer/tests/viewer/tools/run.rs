use std::fs;
use std::path::PathBuf;

use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::run::{CONSOLE_LINES, Form, RunMessage};
use genmc_trace_viewer::{Message, State, update};
use tempfile::TempDir;

use super::{choose, errors, fill, in_project, opening, steps, until};
use crate::session::{Session, Window, example_path, window};

const GENMC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/genmc");

/// A program for the stand-in, in which `$lb` is a recorded trace.
fn program(script: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("program.c");
    let lb = example_path("lb");
    fs::write(&path, format!("lb='{}'\n{script}\n", lb.display())).unwrap();
    (folder, path)
}

fn with_form(form: Form) -> State {
    let mut state = State::default();
    state.send(RunMessage::Edit(Form {
        genmc: GENMC.into(),
        ..form
    }));
    state
}

fn console(state: &State) -> Vec<&str> {
    let lines = state.run.console.lines.iter();
    lines.map(|(_, line)| line.as_str()).collect()
}

/// Writes all but the end of a trace, prints its process id, and waits to be stopped.
const ENDLESS: &str =
    r#"head -c $(($(wc -c <"$lb") - 1)) "$lb" >"$out"; echo "pid $$"; exec sleep 600"#;

fn pid(state: &State) -> Option<i32> {
    (console(state).iter()).find_map(|line| line.strip_prefix("pid ")?.parse().ok())
}

fn is_alive(pid: i32) -> bool {
    // SAFETY: signal 0 is not delivered; it only checks that the process exists.
    unsafe { libc::kill(pid, 0) == 0 }
}

#[test]
fn the_form_reaches_genmc_and_its_output_and_trace_are_shown() {
    let (_folder, path) = program(r#"cp "$lb" "$out"; printf 'No errors \033[0m\n' >&2"#);
    let mut window = window(State::default());
    choose(&mut window, "Run a program…");
    fill(&mut window, "Program", path.to_str().unwrap());
    fill(&mut window, "GenMC", GENMC);
    fill(&mut window, "Defines", "N=3 -DBUG");
    fill(&mut window, "Include paths", "'my lib'");
    fill(&mut window, "Arguments", "-unroll=2");
    choose(&mut window, "TSO");
    choose(&mut window, "Start");
    let printed = console(&window.state().state).join("\n");
    for argument in ["-tso", "-unroll=2", "-DN=3", "-DBUG", "-I'my lib'"] {
        assert!(
            printed.contains(&format!("argument {argument}\n")),
            "{printed}"
        );
    }
    assert!(printed.contains("No errors") && !printed.contains('\x1b'));
    window.get_by_label_contains("No errors");
    window.get_by_label_contains("Finished: ");
    assert_eq!(
        (window.document().name.as_str(), window.boxes().len()),
        ("program.c", 9)
    );

    window.get_by_label("Copy output").click();
    window.step();
    let copied = eframe::egui::OutputCommand::CopyText(printed + "\n");
    assert!(window.output().platform_output.commands.contains(&copied));
}

#[test]
fn a_run_is_shown_while_it_goes_on_and_can_be_restarted_and_stopped() {
    let (_folder, path) = program(ENDLESS);
    let mut window = window(with_form(Form::default()));
    let is_under_way =
        |window: &Window| steps(&window.state().state) > 1 && pid(&window.state().state).is_some();
    update(&mut window.state_mut().state, opening(&path));
    until(&mut window, Window::step, is_under_way);
    // A run that is silent asks for no frames.
    until(&mut window, Window::step, |window| {
        !window.ctx.has_requested_repaint()
    });
    assert_eq!(window.state().state.notices, []);
    let (first, document) = (pid(&window.state().state).unwrap(), window.document().id);

    window.get_by_label("Run again").click();
    until(&mut window, Window::step, |window| {
        is_under_way(window) && window.document().id != document
    });
    assert!(!is_alive(first));
    let second = pid(&window.state().state).unwrap();
    choose(&mut window, "Stop");
    assert!(!is_alive(second));
    window.get_by_label_contains("Stopped: ");
    window.get_by_label_contains("cut short");

    window.send(opening(example_path("mp")));
    choose(&mut window, "Show its trace");
    assert_eq!(window.document().name, "program.gtrace");
}

#[test]
fn genmc_outlives_neither_its_document_nor_the_window() {
    let (_folder, path) = program(ENDLESS);
    let start = || {
        let mut state = with_form(Form::default());
        update(&mut state, opening(&path));
        until(&mut state, State::poll, |state| pid(state).is_some());
        (pid(&state).unwrap(), state)
    };
    let (genmc, mut state) = start();
    state.send(opening(example_path("mp")));
    assert!(!is_alive(genmc));
    assert_eq!(state.document().name, "mp.gtrace");

    let (mut genmc, state) = start();
    drop(state);
    until(&mut genmc, |_| {}, |&genmc| !is_alive(genmc));
}

#[test]
fn each_failure_names_its_cause() {
    let (folder, path) = program("echo 'program.c:3:1: error: expected ;' >&2; exit 5");
    let failure = |form: Form| {
        let mut state = State::default();
        state.send(RunMessage::Edit(form));
        state.send(RunMessage::Start);
        errors(&state)
    };
    let good = || Form {
        program: path.to_str().unwrap().into(),
        genmc: GENMC.into(),
        ..Form::default()
    };
    let missing = folder.path().join("missing").to_str().unwrap().to_owned();
    for (form, cause) in [
        (
            good(),
            "status 5 before it explored program.c: program.c:3:1: error",
        ),
        (Form::default(), "name a program"),
        (
            Form {
                genmc: missing.clone(),
                ..good()
            },
            "cannot start GenMC",
        ),
        (
            Form {
                program: missing,
                ..good()
            },
            "missing: No such file",
        ),
        (
            Form {
                defines: "'N".into(),
                ..good()
            },
            "a quote in the defines",
        ),
    ] {
        let reason = failure(form);
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn files_that_open_together_are_one_program() {
    let (folder, main) = program("");
    let [queue, database] =
        ["my queue.c", "compile_commands.json"].map(|name| folder.path().join(name));
    let mut state = with_form(Form::default());
    let (files, step) = (vec![database.clone(), main.clone(), queue.clone()], None);
    state.send(Message::OpenSeveral { files, step });
    let form = &state.run.form;
    assert_eq!(form.program, main.to_str().unwrap());
    assert_eq!(form.compile_commands, database.to_str().unwrap());
    assert!(
        errors(&state).contains("my queue.c: No such file"),
        "{}",
        errors(&state)
    );

    state.send(opening(&main));
    assert_eq!(state.run.form.more_files, "");
    assert!(
        errors(&state).contains("compile_commands.json"),
        "{}",
        errors(&state)
    );

    let files = vec![main, example_path("lb")];
    state.send(Message::OpenSeveral { files, step });
    assert!(errors(&state).contains("lb.gtrace is none"));
}

#[test]
fn a_crash_is_named_and_its_trace_is_partial() {
    let (_folder, path) =
        program(r#"head -c $(($(wc -c <"$lb") - 1)) "$lb" >"$out"; kill -SEGV $$"#);
    let mut state = with_form(Form::default());
    state.send(opening(path));
    let ending = state.run.ending.clone().unwrap();
    assert!(
        ending.contains("crashed") && ending.contains("its trace is partial"),
        "{ending}"
    );
}

#[test]
fn the_console_keeps_the_last_lines() {
    let (_folder, path) = program(&format!(r#"seq {CONSOLE_LINES}; cp "$lb" "$out""#));
    let mut state = with_form(Form::default());
    state.send(opening(path));
    let lines = console(&state);
    assert_eq!((lines.len(), lines[0]), (CONSOLE_LINES, "1"));
    assert!(state.run.console.dropped > 0);
}

#[test]
fn printed_executions_open_as_a_flat_list() {
    let mut window = window(State::default());
    window.send(opening(in_project("tests/fixtures/printed/optional.txt")));
    window.get_by_label("A flat list of executions, with no tree.");
    assert!(window.boxes().len() > 2);
}

#[test]
fn the_form_reaches_isp_and_a_deadlock_is_shown() {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests");
    let script = format!("cp '{tests}/programs/mpi/teams.log' \"$log\"; echo \"<$1>\"; exit 1");
    let (_folder, path) = program(&script);
    let mut window = window(State::default());
    choose(&mut window, "Run a program…");
    choose(&mut window, "ISP, for MPI");
    assert!(window.query_by_label("TSO").is_none());
    fill(&mut window, "Program", path.to_str().unwrap());
    fill(&mut window, "Ranks", "four");
    choose(&mut window, "Start");
    window
        .get_all_by_label_contains("the number of ranks is 1 or more")
        .next()
        .unwrap();

    let mut form = window.state().state.run.form.clone();
    (form.isp.ranks, form.isp.path) = ("4".into(), format!("{tests}/isp/isp"));
    (form.isp.unbuffered, form.isp.barriers) = (true, true);
    form.isp.program_arguments = "'a b'".into();
    window.send(RunMessage::Edit(form));
    window.send(RunMessage::Start);
    let state = &window.state().state;
    let printed = console(state);
    assert!(
        printed.ends_with(&["isp -x -l isp.log -n 4 -b -f ./rank", "<a b>"]),
        "{printed:?}"
    );
    assert_eq!(state.run.ending.as_deref(), Some("Found an error"));
    assert_eq!(window.document().trace.tree.total().blocked, 2);
    window.get_by_label_contains("deadlock at step");
}
