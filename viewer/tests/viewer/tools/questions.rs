use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::State;
use genmc_trace_viewer::paint::to_pos;
use genmc_trace_viewer::questions::{Answered, Question, QuestionMessage, StepOf};
use genmc_trace_viewer::tools::Tool;

use super::{choose, errors, fill, in_project, opening};
use crate::generated::generated;
use crate::session::{Session, Window, click_at, example, example_path, showing, wait, window};
use crate::support::{click_containing, sync_example};

fn tab(state: State, label: &str) -> Window {
    let mut window = window(state);
    choose(&mut window, "Toggle Tools");
    choose(&mut window, label);
    window
}

fn answered(state: &State) -> &Answered {
    state
        .questions
        .answered(state.tool_on_show().unwrap())
        .unwrap()
}

fn last_heading(window: &Window) -> &str {
    answered(&window.state().state)
        .table()
        .unwrap()
        .headings
        .last()
        .unwrap()
}

fn line(window: &Window, index: usize) -> String {
    answered(&window.state().state)
        .row(index)
        .unwrap()
        .1
        .join("   ")
}

/// Clicks a row, and checks that its step is then selected.
fn assert_leads(window: &mut Window, index: usize) {
    let target = answered(&window.state().state).row(index).unwrap().0;
    let row = line(window, index);
    choose(window, &row);
    assert_eq!(
        window.document().selected_number().map(StepOf::ThisRun),
        Some(target)
    );
}

#[test]
fn the_tools_are_closed_until_asked_for() {
    let mut window = window(example("lb"));
    assert!(window.query_by_label("Outcomes").is_none());
    choose(&mut window, "Toggle Tools");
    choose(&mut window, "Run");
    window.get_by_label("Start");
    choose(&mut window, "Litmus");
    window.get_by_label("Litmus test");
    choose(&mut window, "Toggle Tools");
    assert!(window.query_by_label("Outcomes").is_none());
}

#[test]
fn the_profile_ranks_lines_and_variables() {
    let mut window = tab(example("statistics"), "Profile");
    choose(&mut window, "By line");
    assert!(line(&window, 0).contains('×'));
    let first_two = line(&window, 0) + &line(&window, 1);
    assert!(first_two.contains("statistics.c:10") && first_two.contains("statistics.c:11"));
    assert_leads(&mut window, 1);
    choose(&mut window, "By variable");
    assert!(last_heading(&window).ends_with("variable"));
    assert_leads(&mut window, 0);

    window.send(opening(in_project(
        "tests/fixtures/questions/endless.gtrace",
    )));
    let answered = window.state().state.questions.answered(Tool::Profile);
    let (remark, step) = answered
        .unwrap()
        .result
        .as_ref()
        .unwrap()
        .remark
        .clone()
        .unwrap();
    choose(&mut window, &remark);
    assert_eq!(
        window.document().selected,
        window.document().trace.tree.step(step)
    );
}

#[test]
fn the_flame_graph_zooms_and_leads_to_lines_and_steps() {
    let mut window = tab(sync_example("mcs-3"), "Profile");
    let answer = answered(&window.state().state).result.as_ref().unwrap();
    let calls = answer.calls.clone().unwrap();
    let area = window.get_by_label("Flame graph of the calls").rect();
    let flame = figure::Flame::new(&calls, None, area.width().into());
    let (node, bar) = flame
        .nodes()
        .max_by_key(|&(node, _)| calls.nodes[node].depth)
        .unwrap();
    click_at(&mut window, area.min + to_pos(bar.center()).to_vec2());
    let (state, expected) = (&window.state().state, &calls.nodes[node]);
    assert_eq!(answered(state).zoomed, Some(node));
    assert_eq!(
        state.debugger.source.line,
        expected.line.as_ref().map(|at| at.line)
    );
    click_containing(&mut window, "Costliest choice");
    assert_eq!(
        window.document().selected,
        window.document().trace.tree.step(expected.cost.step)
    );
    choose(&mut window, "All calls");
    assert_eq!(answered(&window.state().state).zoomed, None);
    choose(&mut window, "By call");
    assert_eq!(last_heading(&window), "call");
}

#[test]
fn outcomes_can_be_narrowed_and_follow_the_document() {
    let mut window = tab(example("sb"), "Outcomes");
    window.get_by_label_contains("4 outcomes in 4 complete executions");
    assert_leads(&mut window, 2);
    fill(&mut window, "Variables", "x, y");
    window.send(opening(example_path("sb-sc")));
    window.get_by_label_contains("3 outcomes in 3");
    fill(&mut window, "Variables", "x");
    window.get_by_label_contains("2 outcomes in 3");
    choose(&mut window, "Values read");
    window.get_by_label_contains("1 outcome in 3");
    assert!(last_heading(&window).ends_with("final x"));
    choose(&mut window, "Values read");
    choose(&mut window, "Final values");
    window.get_by_label("2 outcomes in 3 complete executions");
    fill(&mut window, "Variables", "nothing");
    window.get_by_label_contains("`nothing`");
}

#[test]
fn find_lists_matches_and_points_at_mistakes() {
    let mut window = tab(example("sb"), "Find");
    fill(&mut window, "Query", "read x = 0 and read y = 0");
    window.get_by_label("1 of 4 executions matches");
    assert_leads(&mut window, 0);
    fill(&mut window, "Query", "read nope");
    window.get_by_label("     ^^^^");
    fill(&mut window, "Query", "read x and");
    window.get_by_label("          ^");
}

#[test]
fn a_long_list_makes_only_the_rows_in_sight() {
    let mut state = showing(generated(100_000, 0));
    state.send(QuestionMessage::Ask(Question::Find {
        query: "blocked".into(),
    }));
    let blocked = state.document().trace.tree.total().blocked;
    assert!(blocked > 1000 && answered(&state).table().unwrap().row_count as u64 == blocked);
    let rows = window(state)
        .query_all_by_label_contains("   blocked")
        .count();
    assert!((5..30).contains(&rows), "{rows}");
}

#[test]
fn diff_shows_the_graph_that_only_one_run_has() {
    let mut window = tab(example("sb-sc"), "Diff");
    fill(&mut window, "Other trace", "missing.gtrace");
    choose(&mut window, "Compare");
    assert!(errors(&window.state().state).contains("cannot read missing.gtrace"));
    fill(
        &mut window,
        "Other trace",
        example_path("sb").to_str().unwrap(),
    );
    choose(&mut window, "Compare");
    window.get_by_label("3 common, 0 only in this run, 1 only in the other");
    window.get_by_label("Graph of the difference");
    window.get_by_label("Choose…");

    let target = answered(&window.state().state).row(0).unwrap().0;
    let row = line(&window, 0);
    choose(&mut window, &row);
    assert_eq!(window.document().selected, None);
    choose(&mut window, "Swap");
    window.get_by_label("3 common, 1 only in this run, 0 only in the other");
    assert_eq!(
        window.document().selected_number().map(StepOf::OtherRun),
        Some(target)
    );
    assert_leads(&mut window, 0);
    fill(&mut window, "Variables", "x");
    window.get_by_label("2 common, 0 only in this run, 0 only in the other");
}

#[test]
fn a_kept_run_is_compared_with_the_next() {
    let mut window = window(State::default());
    for label in ["SB", "Diff", "Keep this run", "Litmus", "SC", "Diff"] {
        choose(&mut window, label);
    }
    wait(&mut window);
    window.get_by_label("3 common, 0 only in this run, 1 only in the other");
}

#[test]
fn the_tools_leave_the_inspector_its_height() {
    let mut window = tab(example("sb"), "Outcomes");
    assert_leads(&mut window, 0);
    let beside_tools = window.document().inspector.camera.area.height();
    choose(&mut window, "Toggle Tools");
    assert_eq!(
        window.document().inspector.camera.area.height(),
        beside_tools
    );
}
