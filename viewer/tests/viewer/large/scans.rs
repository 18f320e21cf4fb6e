//! What goes through the whole run: searches, answers, findings and exports.

use std::fs;

use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::export::{Content, ExportMessage, Request};
use genmc_trace_viewer::findings::{FindingsMessage, Stage};
use genmc_trace_viewer::questions::{ProfileForm, Question, QuestionMessage};
use genmc_trace_viewer::source::SourceMessage;
use genmc_trace_viewer::tools::Tool;
use genmc_trace_viewer::{Limits, Message, Notice, TreeMessage, update};
use trace::{Cursor, StepId};

use super::{PARALLEL, file_of, findings, generated_bytes, opened, sight, tiny};
use crate::session::{Session, click_at, wait, window};
use crate::tools::in_project;

#[test]
fn a_hash_the_overview_and_an_answer_lead_to_steps_that_are_not_loaded() {
    let path = in_project(PARALLEL);
    let (mut whole, mut partial) = (opened(&path, Limits::default()), opened(&path, tiny()));
    let tree = &whole.document().trace.tree;
    let late = StepId(tree.step_count() as u32 * 2 / 3);
    let hash = Cursor::default().seek(tree, late).hash();
    let query = "complete".into();
    for state in [&mut whole, &mut partial] {
        state.send(Message::GoTo(hash.to_string()));
    }
    assert!(partial.document().selected.is_some());
    assert_eq!(sight(&partial), sight(&whole));

    for (tool, question) in [
        (Tool::Profile, Question::Profile(ProfileForm::Lines)),
        (Tool::Find, Question::Find { query }),
    ] {
        let [ours, theirs] = [&mut partial, &mut whole].map(|state| {
            state.send(QuestionMessage::Ask(question.clone()));
            let answered = state.questions.answered(tool).unwrap();
            let rows: Vec<_> = (0..).map_while(|row| answered.row(row)).collect();
            let (last, _) = rows[rows.len() - 1];
            state.send(QuestionMessage::Choose(tool, last));
            assert_eq!(state.document().selected_number(), Some(last.number()));
            (rows, sight(state))
        });
        assert_eq!(ours, theirs);
    }

    let steps = partial.document().reading.summary.steps;
    let mut window = window(partial);
    let strip = window.get_by_label("Overview of the whole tree").rect();
    click_at(&mut window, strip.lerp_inside([0.3, 0.95]));
    wait(&mut window);
    let number = window.document().selected_number().unwrap();
    assert!(number.abs_diff(steps * 3 / 10) <= steps / 500 + 1);
}

#[test]
fn a_line_whose_events_are_not_loaded_is_marked_and_leads_to_one_of_them() {
    let text = "C rare\n{}\nP0(atomic_int *x) {\n  atomic_store(x, 1);\n}\n".to_string()
        + &String::from_iter(
            (1..=6).map(|n| format!("P{n}(atomic_int *x) {{ int r = atomic_load(x); }}\n")),
        )
        + "P7(atomic_int *x, atomic_int *y) {\n  int r = atomic_load(x);\n  if (r == 0) {\n    atomic_store(y, 1);\n  }\n}\nexists (y=1)\n";
    let line = text
        .lines()
        .position(|line| line.contains("store(y"))
        .unwrap() as u32
        + 1;
    let (model, stop) = (runner::Model::Sc, Default::default());
    let run = runner::explore_litmus("rare.litmus", &text, model, &stop, &mut |_| {}).unwrap();
    let mut bytes = Vec::new();
    trace::file::save(&run.trace, &mut bytes).unwrap();
    let file = file_of(&bytes);
    let mut state = opened(file.path(), tiny());
    let mut loaded = state.document().trace.tree.tables().events();
    assert!(loaded.all(|(_, event)| event.source.line != line));
    drop(loaded);
    assert!(
        state
            .debugger
            .source
            .listing()
            .unwrap()
            .sites
            .contains(&line)
    );
    state.send(SourceMessage::PickLine(line));
    assert!(state.document().selected.is_some());
    assert_eq!(state.debugger.source.line, Some(line));
}

#[test]
fn exports_load_what_they_need() {
    let (file, folder) = (
        file_of(&generated_bytes(20_000)),
        tempfile::tempdir().unwrap(),
    );
    let mut states = [Limits::default(), tiny()].map(|limits| opened(file.path(), limits));
    let tree = &states[0].document().trace.tree;
    let root = (tree.steps()).find(|&step| (100..200).contains(&tree.subtree(step).len()));
    let root = TreeMessage::SelectNumber(root.unwrap().0.into());
    for (content, name) in [
        (Content::Subtree, "part.svg"),
        (Content::JsonLines, "all.jsonl"),
    ] {
        let [theirs, ours] = states.each_mut().map(|state| {
            let (path, options) = (folder.path().join(name), Default::default());
            state.send(root);
            state.send(ExportMessage::Overwrite(Request {
                content,
                path,
                options,
            }));
            fs::read(folder.path().join(name)).unwrap()
        });
        assert!(ours == theirs && ours.len() > 10_000, "{name}");
        assert!(
            matches!(&states[1].notices[..], [Notice::Hint(text)] if text.starts_with("wrote"))
        );
    }
}

#[test]
fn a_scan_can_be_stopped_and_started_again() {
    let file = file_of(&generated_bytes(200_000));
    let mut state = opened(file.path(), tiny());
    let all = findings(&state).to_vec();
    update(
        &mut state,
        QuestionMessage::Ask(Question::Profile(ProfileForm::Variables)).into(),
    );
    state.poll();
    assert!(state.questions.scanned().is_some());
    state.send(QuestionMessage::Stop);
    assert!(state.questions.answered(Tool::Profile).unwrap().is_stopped);
    state.send(QuestionMessage::Repeat(Tool::Profile));
    assert!(
        state
            .questions
            .answered(Tool::Profile)
            .unwrap()
            .row(0)
            .is_some()
    );

    update(&mut state, FindingsMessage::RestartScan.into());
    while state.debugger.findings.is_pending() {
        state.poll();
    }
    // Only a machine that has slept for the whole scan finds it over by now.
    if state.debugger.findings.search.scanned().is_some() {
        state.send(FindingsMessage::StopScan);
        state.send(FindingsMessage::Pick(0));
        assert_eq!(state.document().selected_number(), Some(199_999));
    }
    state.send(FindingsMessage::RestartScan);
    assert_eq!(findings(&state), all);
    assert_eq!(state.debugger.findings.search.stage(), Stage::Done);
}
