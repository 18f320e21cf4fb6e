use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::litmus::LitmusMessage;
use genmc_trace_viewer::run::{Form, RunMessage};
use genmc_trace_viewer::{Message, State};

use super::{choose, errors, in_project, opening};
use crate::session::{Session, Window, showing, window};
use crate::support::debugger;

/// Two messages are passed with relaxed flags, so there are two races with a fix each.
const TWO_RACES: &str = "C races
{}
P0(int *x, atomic_int *f) { *x = 1; atomic_store_explicit(f, 1, memory_order_relaxed); }
P1(int *x, atomic_int *f) { int r = atomic_load_explicit(f, memory_order_acquire); if (r) r = *x; }
P2(int *y, atomic_int *g) { *y = 1; atomic_store_explicit(g, 1, memory_order_relaxed); }
P3(int *y, atomic_int *g) { int r = atomic_load_explicit(g, memory_order_acquire); if (r) r = *y; }
exists (1:r=1)
";

fn tried(window: &Window) -> usize {
    window.query_all_by_label_contains("Tried: ").count()
}

#[test]
fn fixes_are_tried_one_on_top_of_another_and_undone() {
    let mut state = State::default();
    state.send(LitmusMessage::Edit(TWO_RACES.into()));
    let mut window = window(state);
    for count in [1, 2] {
        assert!(debugger(&window).findings.faults() > 0);
        choose(&mut window, "Try fix 1");
        assert_eq!(
            (tried(&window), errors(&window.state().state)),
            (count, String::new())
        );
    }
    assert_eq!(debugger(&window).findings.faults(), 0);
    window.get_by_label_contains("The trial has no error or hang in 4 complete executions. Your");
    assert_eq!(window.state().state.litmus.text, TWO_RACES);

    choose(&mut window, "Undo the fix");
    assert_eq!(tried(&window), 1);
    choose(&mut window, "Try fix 1");
    assert_eq!(
        (tried(&window), debugger(&window).findings.faults()),
        (2, 0)
    );
    for _ in 0..2 {
        choose(&mut window, "Undo the fix");
    }
    assert_eq!(tried(&window), 0);
    assert!(debugger(&window).marked_finding().is_some());
}

/// `ticket-release`, as if it had been recorded with these arguments.
fn recorded_with(program: &str, arguments: &[&str]) -> Window {
    let path = in_project("tests/fixtures/stacks/ticket-release.gtrace");
    let mut trace = trace::load(&path, &Default::default()).unwrap();
    trace.run.header.program = program.into();
    trace.run.header.arguments = arguments.iter().map(|&word| word.into()).collect();
    window(showing(trace))
}

#[test]
fn a_traces_command_line_is_shown_before_it_is_run() {
    let program = in_project("examples/sync/ticket_client.c");
    let program = program.to_str().unwrap();
    let arguments = [
        "-trace-out=old.gtrace",
        "-unroll=3",
        "--",
        "-I'my lib'",
        program,
    ];
    let mut window = recorded_with(program, &arguments);
    let missing = in_project("no-genmc").to_str().unwrap().into();
    window.send(RunMessage::Edit(Form {
        genmc: missing,
        ..Form::default()
    }));
    choose(&mut window, "Try fix 1");
    window.get_by_label_contains(&format!("-- -I'my lib' {program}"));
    window.send(Message::Confirm(false));
    assert!(window.state().state.run.ending.is_none());

    choose(&mut window, "Try fix 1");
    choose(&mut window, "Run it");
    let state = &window.state().state;
    let words = shlex::split(&state.run.form.arguments).unwrap();
    assert_eq!(words, ["-unroll=3", "--", "-Imy lib"]);
    assert!(errors(state).contains("cannot start GenMC"));
    assert_eq!(tried(&window), 0);
}

#[test]
fn a_trace_whose_program_cannot_be_built_says_why() {
    for (arguments, cause) in [
        (["--", "gone.c"], "gone.c is not here"),
        (["--", "linked.ll"], "does not say how to build"),
    ] {
        let mut window = recorded_with("gone.c", &arguments);
        choose(&mut window, "Try fix 1");
        assert!(errors(&window.state().state).contains(cause));
    }
}

#[test]
#[ignore = "needs a patched GenMC in $GENMC"]
fn a_fix_of_a_real_program_is_verified() {
    let mut state = State::default();
    state.send(RunMessage::Edit(Form {
        defines: "BUG_RELEASE".into(),
        ..Form::default()
    }));
    state.send(opening(in_project("examples/sync/ticket_client.c")));
    let mut window = window(state);
    choose(&mut window, "Try fix 1");
    window.get_by_label_contains("The trial has no error or hang");
}
