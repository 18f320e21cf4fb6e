//! The list of findings.

use std::path::Path;
use std::sync::Arc;

use analysis::findings::FindingKind;
use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use figure::Relation;
use genmc_trace_viewer::findings::FindingsMessage;
use genmc_trace_viewer::inspector::OVERLAYS;
use genmc_trace_viewer::stepping::{Order, SteppingMessage};
use genmc_trace_viewer::{Direction, InspectorMessage, State, TreeMessage, update};
use trace::{Pos, StepId};

use crate::session::{Session, click, example, press, showing, window};
use crate::support::{arrows, click_containing, debugger, execution, hint, sync_example};

#[test]
fn only_a_trace_with_faults_opens_with_its_findings() {
    let state = example("stack-bug");
    assert!(state.debugger.findings.is_shown && state.debugger.source.is_shown());
    assert_eq!(state.debugger.source.line, Some(31), "the line to change");

    let mut state = example("mp");
    assert!(!state.debugger.findings.is_shown && !state.debugger.source.is_shown());
    state.send(FindingsMessage::Next(Direction::Next));
    assert_eq!(hint(&state), "there are no findings");
}

#[test]
fn a_click_on_a_finding_goes_to_its_step_and_marks_its_events() {
    let mut window = window(example("stack-bug"));
    let failing = window.document().trace.tree.failing_steps()[0];
    click_containing(&mut window, "error at step");
    assert_eq!(window.document().selected, Some(failing));
    assert_eq!(
        arrows(&window, Relation::WeakRf),
        [(Pos::new(2, 6), Pos::new(1, 7))]
    );
    window.get_by_label_contains("Fix: the CAS at");

    click(&mut window, "stack.c:40");
    assert_eq!(debugger(&window).event(), Some(Pos::new(1, 7)));
    assert_eq!(debugger(&window).source.line, Some(40));

    click_containing(&mut window, "leak at step");
    let finding = debugger(&window).marked_finding().unwrap();
    let diagram = window.document().inspector.arranged.as_ref().unwrap();
    assert_eq!((finding.kind, finding.marks.len()), (FindingKind::Leak, 2));
    for mark in &finding.marks {
        assert!(
            diagram.rect_of(mark.event.unwrap()).is_some(),
            "allocations are shown though they are bookkeeping"
        );
    }

    click_containing(&mut window, "Toggle Findings (");
    assert!(window.query_by_label_contains("leak at step").is_none());
    press(&mut window, Key::D);
    window.get_by_label_contains("leak at step");
}

#[test]
fn the_key_goes_round_the_findings() {
    let mut window = window(example("stack-bug"));
    let count = debugger(&window).findings.faults();
    for index in (0..count).chain([0]) {
        press(&mut window, Key::N);
        let findings = &debugger(&window).findings;
        assert_eq!(findings.open, Some(index));
        assert_eq!(
            window.document().selected,
            window.document().trace.tree.step(findings.list[index].step)
        );
    }
    window.send(FindingsMessage::Next(Direction::Previous));
    assert_eq!(debugger(&window).findings.open, Some(count - 1));
}

#[test]
fn ordinary_blocking_is_one_line_until_it_is_opened() {
    let mut window = window(example("stack-bug"));
    assert!(window.query_by_label_contains("blocked at step").is_none());
    click_containing(&mut window, "blocked, as is normal: show 1 cause");
    click_containing(&mut window, "blocked at step");
    let finding = debugger(&window).marked_finding().unwrap();
    assert_eq!(finding.kind, FindingKind::Blocked);
    click_containing(&mut window, "hide 1 cause");
    assert!(debugger(&window).marked_finding().is_none());
}

#[test]
fn each_fix_leads_to_its_line_and_is_drawn() {
    let mut window = window(sync_example("mcs-link"));
    let fixes = debugger(&window).marked_finding().unwrap().fixes.clone();
    assert!(fixes.len() > 1);
    let mut drawings = Vec::new();
    for fix in &fixes[..2] {
        let change = &fix.changes[0];
        click_containing(&mut window, &change.advice.replace('`', ""));
        let line = change.line.as_ref().unwrap();
        assert_eq!(debugger(&window).source.line, Some(line.line));
        assert_eq!(debugger(&window).stack.calls, change.stack);
        let inspector = &window.document().inspector;
        assert!(
            inspector
                .arranged
                .as_ref()
                .unwrap()
                .has_label(change.events[0])
        );
        drawings.push(inspector.drawing.clone());
    }
    assert!(drawings[0] != drawings[1]);
}

#[test]
fn marks_come_and_go_with_the_selected_step() {
    let mut state = example("stack-bug");
    let leak = state.debugger.findings.list[1].clone();
    state.send(TreeMessage::Select(trace::StepId(leak.step as u32)));
    assert_eq!(state.debugger.marked_finding(), Some(&leak));
    state.send(TreeMessage::Select(StepId(3)));
    assert_eq!(state.debugger.marked_finding(), None);
    assert!(
        state
            .debugger
            .source
            .margins
            .values()
            .all(|margin| margin.marks.is_empty())
    );
}

#[test]
fn a_search_that_is_under_way_is_not_taken_for_the_next_traces() {
    let mut state = State::default();
    for name in ["stack-bug", "deadlock"] {
        let path = crate::session::example_path(name);
        let trace = Arc::new(trace::load(&path, &Default::default()).unwrap());
        update(
            &mut state,
            genmc_trace_viewer::Message::Show {
                name: name.into(),
                loaded: trace.into(),
                step: None,
            },
        );
    }
    state.finish_tasks();
    let kinds: Vec<_> = state
        .debugger
        .findings
        .list
        .iter()
        .map(|finding| finding.kind)
        .collect();
    assert_eq!(kinds, [FindingKind::Deadlock]);
}

#[test]
fn a_newer_trace_of_the_same_document_keeps_the_users_place() {
    let mut state = example("stack-bug");
    state.send(FindingsMessage::Pick(0));
    state.send(SteppingMessage::SelectEvent(Some(Pos::new(1, 7))));
    let trace = trace::load(
        &crate::session::example_path("stack-bug"),
        &Default::default(),
    )
    .unwrap();
    state.document.as_mut().unwrap().trace = Arc::new(trace);
    state.send(genmc_trace_viewer::Message::Dismiss);
    assert_eq!(state.debugger.event(), Some(Pos::new(1, 7)));
    assert_eq!(arrows(&state, Relation::WeakRf).len(), 1);
}

#[test]
fn every_finding_of_every_fixture_is_marked_and_can_be_stepped_through() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/findings");
    let mut marks = 0;
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path
            .extension()
            .is_none_or(|extension| extension != "gtrace")
        {
            continue;
        }
        let mut state = showing(trace::load(&path, &Default::default()).unwrap());
        for (relation, _) in OVERLAYS {
            state.send(InspectorMessage::ToggleOverlay(relation));
        }
        for (index, finding) in state.debugger.findings.list.clone().into_iter().enumerate() {
            state.send(FindingsMessage::Pick(index));
            let diagram = state.document().inspector.arranged.clone().unwrap();
            for event in finding.marks.iter().filter_map(|mark| mark.event) {
                assert!(diagram.has_label(event), "{path:?} hides {event}");
                marks += 1;
            }
            for order in [Order::Program, Order::Addition] {
                state.send(SteppingMessage::SetOrder(order));
                state.send(SteppingMessage::StepToEnd(Direction::Next));
                assert!(
                    diagram
                        .events()
                        .all(|(event, _)| execution(&state).has_run(event)),
                    "{path:?}"
                );
            }
        }
    }
    assert!(marks > 20);
}

#[test]
fn another_run_of_the_program_leaves_the_list_as_the_user_left_it() {
    let mut state = example("stack-bug");
    state.send(FindingsMessage::Toggle);
    for (name, is_shown) in [("stack", false), ("deadlock", true)] {
        let path = crate::session::example_path(name);
        state.send(genmc_trace_viewer::Message::Open { path, step: None });
        assert!(state.debugger.findings.faults() > 0);
        assert_eq!(state.debugger.findings.is_shown, is_shown);
    }
}

#[test]
fn the_words_of_a_mark_without_a_place_start_after_its_number() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = path.join("../tests/fixtures/printed/v0.20/pruned-bug.txt");
    let window = window(showing(trace::load(&path, &Default::default()).unwrap()));
    let words = window.get_by_label_contains("in thread 0: Assertion");
    assert!(words.rect().min.x >= window.get_by_label("1").rect().max.x);
}
