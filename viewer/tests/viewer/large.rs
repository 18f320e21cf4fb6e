//! A run that is read piece by piece looks and behaves like one that is loaded whole.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use analysis::findings::Explanation;
use egui_kittest::kittest::Queryable;
use figure::Outcome;
use genmc_trace_viewer::export::{Content, ExportMessage, Request};
use genmc_trace_viewer::findings::FindingsMessage;
use genmc_trace_viewer::questions::{ProfileForm, Question, QuestionMessage};
use genmc_trace_viewer::tools::Tool;
use genmc_trace_viewer::{Control, Direction, Limits, Message, Move, Notice, Sought};
use genmc_trace_viewer::{State, TreeMessage, update};
use tempfile::NamedTempFile;
use trace::{Cursor, Link, Pos, StepId, Tally};

use crate::generated::generated;
use crate::session::{Session, assert_near, click_at, wait, window};
use crate::tools::{in_project, opening, until};

const PARALLEL: &str = "tests/fixtures/questions/stack-3-parallel.gtrace";

fn tiny() -> Limits {
    let mut limits = Limits {
        whole_run: 0,
        whole_placeholder: 8,
        loaded_steps: usize::MAX,
        ..Limits::default()
    };
    let store = &mut limits.store;
    (store.cache_bytes, store.slice_steps, store.block_steps) = (50_000, 300, 100);
    limits
}

fn opened(path: &Path, limits: Limits) -> State {
    let mut state = State::default();
    state.settings.limits = limits;
    state.send(opening(path));
    state
}

fn generated_bytes(steps: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    trace::file::save_restarting_every(200, &generated(steps, 0), &mut bytes).unwrap();
    bytes
}

fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// All that the user sees, in terms that do not depend on what is loaded.
#[derive(Debug, PartialEq)]
struct Sight {
    boxes: Vec<BoxSight>,
    selected: Option<(u64, u64)>,
    choices: Vec<(Pos, Link, u64)>,
    notices: Vec<Notice>,
}

#[derive(Debug, PartialEq)]
struct BoxSight {
    steps: Range<u64>,
    summary: Option<(Range<u64>, Tally)>,
    outcome: Option<Outcome>,
    is_hidden: bool,
    place: figure::Rect,
}

fn sight(state: &State) -> Sight {
    let (document, tree) = (state.document(), &state.document().trace.tree);
    let boxes = document.layout.nodes.iter().map(|node| BoxSight {
        steps: node.span.numbers(tree),
        summary: (node.is_collapsed().then(|| node.summarised.clone()))
            .map(|steps| (tree.numbers(steps.clone()), tree.tally(steps))),
        outcome: node.outcome,
        is_hidden: node.is_hidden,
        place: node.rect,
    });
    let executions = state.debugger.execution.iter();
    let choices = executions
        .flat_map(|it| &it.choices)
        .flat_map(|(&read, choices)| {
            (choices.iter()).map(move |choice| (read, choice.write, tree.number(choice.step)))
        });
    let hash = document.inspector.cursor.graph(tree).hash_of_all_events();
    Sight {
        boxes: boxes.collect(),
        selected: document.selected_number().map(|number| (number, hash)),
        choices: choices.collect(),
        notices: state.notices.clone(),
    }
}

/// One action of a user, chosen by two throws of the dice.
fn action(state: &State, kind: u64, dice: u64) -> Message {
    let document = state.document();
    let boxes = document.layout.nodes.iter().filter(|node| !node.is_stub);
    let boxes: Vec<_> = boxes.map(|node| node.span.first).collect();
    let some_box = boxes[dice as usize % boxes.len()];
    let direction = [Direction::Previous, Direction::Next][dice as usize % 2];
    let sought = [Sought::Complete, Sought::Blocked, Sought::Failing][dice as usize % 3];
    match kind % 20 {
        0..=2 => TreeMessage::SelectNumber(dice % document.reading.summary.steps),
        3..=6 => TreeMessage::Use(Control::ChildConnector, some_box),
        7 => TreeMessage::Use(Control::ExpandBelow, some_box),
        8 => TreeMessage::Use(Control::ParentConnector, some_box),
        9 => TreeMessage::Use(Control::HideSubtreeGraphs, some_box),
        10 | 11 => TreeMessage::Move(Move::Child),
        12 => TreeMessage::Move(Move::Parent),
        13 | 14 => TreeMessage::Move(Move::Sibling(direction)),
        15 | 16 => TreeMessage::Move(Move::Execution(sought, direction)),
        17 => return FindingsMessage::Next(direction).into(),
        18 if dice.is_multiple_of(2) => TreeMessage::ToggleCompact,
        18 => TreeMessage::Select(some_box),
        _ => TreeMessage::Reset,
    }
    .into()
}

fn dice(seed: u64) -> impl FnMut() -> u64 {
    let mut random = seed;
    move || {
        random = random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        random >> 33
    }
}

fn findings(state: &State) -> &[Explanation] {
    &state.debugger.findings.list
}

fn assert_same_session(path: &Path, seed: u64) {
    let (mut whole, mut partial) = (opened(path, Limits::default()), opened(path, tiny()));
    assert!(whole.document().trace.tree.unloaded_parts().is_empty());
    assert!(partial.document().reading.is_large());
    assert_eq!(findings(&partial), findings(&whole));
    assert_eq!(sight(&partial), sight(&whole));
    let mut throw = dice(seed);
    for turn in 0..40 {
        let (kind, dice) = (throw(), throw());
        let message = action(&whole, kind, dice);
        whole.send(message.clone());
        partial.send(action(&partial, kind, dice));
        let context = format!("{}, seed {seed}, turn {turn}: {message:?}", path.display());
        let (ours, theirs) = (sight(&partial), sight(&whole));
        let steps = |sight: &Sight| Vec::from_iter(sight.boxes.iter().map(|it| it.steps.clone()));
        assert_eq!(steps(&ours), steps(&theirs), "{context}");
        assert_eq!(ours, theirs, "{context}");
    }
}

#[test]
fn any_session_shows_the_same_boxes_numbers_and_selection() {
    let file = file_of(&generated_bytes(20_000));
    (1..=4).for_each(|seed| assert_same_session(file.path(), seed));
}

#[test]
fn so_it_does_for_several_workers_and_for_recorded_findings() {
    (1..=3).for_each(|seed| assert_same_session(&in_project(PARALLEL), seed));
    let fixtures = fs::read_dir(in_project("tests/fixtures/findings")).unwrap();
    let mut paths: Vec<_> = fixtures.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "gtrace"));
    paths.sort();
    assert!(paths.len() >= 5);
    for path in paths.iter().step_by(4) {
        assert_same_session(path, 7);
    }
}

#[test]
fn what_is_being_loaded_is_shown_as_such_and_nothing_jumps_when_it_comes() {
    let file = file_of(&generated_bytes(20_000));
    let mut state = opened(file.path(), tiny());
    update(&mut state, TreeMessage::SelectNumber(7777).into());
    let document = state.document();
    assert_ne!(document.selected_number(), Some(7777));
    let loading: Vec<_> = document.loading_nodes().collect();
    let numbers = document.trace.tree.numbers(loading[0].summarised.clone());
    assert!(loading.len() == 1 && numbers.contains(&7777));

    let place = |state: &State| {
        state
            .place(state.document().selected.unwrap())
            .left_center()
    };
    until(&mut state, State::poll, |state| {
        state.document().selected_number() == Some(7777)
    });
    assert!(state.document().layout.nodes.iter().any(|it| it.is_awaited));
    let before = place(&state);
    state.finish_tasks();
    assert_eq!(state.document().loading_nodes().count(), 0);
    assert_near(place(&state), before);
}

#[test]
fn steps_that_are_no_longer_on_show_are_dropped() {
    let file = file_of(&generated_bytes(50_000));
    let limits = Limits {
        loaded_steps: 1500,
        whole_placeholder: 300,
        ..tiny()
    };
    let (mut whole, mut partial) = (
        opened(file.path(), Limits::default()),
        opened(file.path(), limits),
    );
    for number in (0..50_000).step_by(1100) {
        for state in [&mut whole, &mut partial] {
            state.send(TreeMessage::Reset);
            state.send(TreeMessage::SelectNumber(number));
        }
        assert_eq!(sight(&partial), sight(&whole));
        assert!(partial.document().trace.tree.step_count() <= 1500);
    }
}

#[test]
fn a_step_with_very_many_children_is_not_loaded_to_its_end() {
    let mut builder = trace::TreeBuilder::default();
    let one = generated(2, 0).tree;
    let delta = (builder.tables).import_delta(one.tables(), one.delta_id(StepId(1)));
    for _ in 0..5000 {
        let step = builder.push(StepId::ROOT, delta).unwrap();
        builder.set_leaf(step, trace::End::Complete);
    }
    let run = trace::Run::from_origin(trace::Origin::Recorded);
    let mut bytes = Vec::new();
    trace::file::save(
        &trace::Trace::new(builder.finish().unwrap(), run),
        &mut bytes,
    )
    .unwrap();
    let file = file_of(&bytes);
    let mut state = opened(file.path(), tiny());
    state.send(TreeMessage::SelectNumber(3000));
    for (direction, expected) in [(Direction::Previous, 2999), (Direction::Next, 3000)] {
        state.send(TreeMessage::Move(Move::Sibling(direction)));
        assert_eq!(state.document().selected_number(), Some(expected));
        assert!(state.document().selected_box().is_some());
    }
    let shown = sight(&state).boxes.into_iter();
    let sizes = shown.map(|it| it.summary.map_or(1, |(steps, _)| steps.end - steps.start));
    assert_eq!(sizes.sum::<u64>(), 5001);
    assert!(state.document().trace.tree.step_count() < 500);
}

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
    if state.debugger.findings.scanned().is_some() {
        state.send(FindingsMessage::StopScan);
        state.send(FindingsMessage::Pick(0));
        assert_eq!(state.document().selected_number(), Some(199_999));
    }
    state.send(FindingsMessage::RestartScan);
    assert_eq!(findings(&state), all);
    assert!(!state.debugger.findings.is_incomplete());
}

/// Grows a file in several parts under two windows, and acts in both after each.
fn assert_same_while_growing(bytes: &[u8]) {
    let mut parts = bytes.chunks(bytes.len().div_ceil(4));
    let mut file = file_of(parts.next().unwrap());
    let mut states = [Limits::default(), tiny()].map(|limits| opened(file.path(), limits));
    let mut throw = dice(5);
    for part in parts {
        let (kind, dice) = (throw() % 3, throw());
        file.write_all(part).unwrap();
        let steps = trace::load(file.path(), &Default::default())
            .unwrap()
            .tree
            .step_count();
        for state in &mut states {
            until(state, State::poll, |state| {
                state.document().reading.summary.steps == steps as u64
            });
            state.finish_tasks();
            state.send(action(state, kind, dice));
        }
        let [theirs, ours] = states.each_ref().map(sight);
        assert_eq!(
            (ours.selected, ours.choices),
            (theirs.selected, theirs.choices)
        );
        let [theirs, ours] = states.each_ref().map(|it| it.document().trace.tree.total());
        assert_eq!(ours, theirs);
    }
    for state in &mut states {
        until(state, State::poll, |state| state.follow.is_none());
        state.send(TreeMessage::Reset);
        state.send(TreeMessage::Use(Control::ExpandBelow, StepId::ROOT));
    }
    let [whole, partial] = &states;
    assert_eq!(sight(partial), sight(whole));
    assert_eq!(findings(partial), findings(whole));
}

#[test]
fn a_growing_file_is_followed_alike() {
    assert_same_while_growing(&generated_bytes(20_000));
    assert_same_while_growing(&fs::read(in_project(PARALLEL)).unwrap());
}

#[test]
fn damage_that_the_index_does_not_know_of_leads_to_a_scan_and_a_warning() {
    let mut bytes = generated_bytes(50_000);
    let third = bytes.len() / 3;
    bytes[third..third + 8].fill(0x55);
    let file = file_of(&bytes);
    let state = opened(file.path(), tiny());
    let survivor = trace::load(file.path(), &Default::default()).unwrap();
    let summary = &state.document().reading.summary;
    assert_eq!(summary.steps, survivor.tree.step_count() as u64);
    assert!(!summary.warnings.is_empty());
    assert!(
        state
            .notices
            .iter()
            .all(|it| matches!(it, Notice::Warning(_)))
    );
}

#[test]
fn a_file_that_is_emptied_under_the_window_gives_an_error() {
    let file = file_of(&generated_bytes(50_000));
    let mut state = opened(file.path(), tiny());
    let before = sight(&state).boxes;
    file.as_file().set_len(0).unwrap();
    state.send(TreeMessage::SelectNumber(12_345));
    assert!(matches!(&state.notices[..], [Notice::Error(text)] if text.contains("cannot read")));
    assert_eq!(sight(&state).boxes, before);
}
