//! The executions that satisfy a litmus test's condition.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use figure::{Folding, TreeStyle};
use genmc_trace_viewer::{Direction, Move, Sought, TreeMessage};
use runner::Model;
use trace::StepId;

use crate::session::{Session, click, example, press, showing, window};
use crate::support::{hint, litmus};

#[test]
fn a_button_and_a_key_go_to_them() {
    let mut window = window(showing(litmus("sb", Model::Tso)));
    click(&mut window, "Next satisfying");
    let step = window.document().selected.unwrap();
    assert!(window.document().trace.tree.leaf(step).unwrap().witness);
    window.get_by_label_contains("0:r0=0");
    press(&mut window, Key::Home);
    press(&mut window, Key::V);
    assert_eq!(window.document().selected, Some(step));
}

#[test]
fn where_there_is_none_a_hint_says_why() {
    for (mut state, expected) in [
        (
            showing(litmus("sb", Model::Sc)),
            "no execution satisfies the condition",
        ),
        (example("sb"), "only a litmus test has a condition"),
    ] {
        state.send(TreeMessage::Move(Move::Execution(
            Sought::Witness,
            Direction::Next,
        )));
        assert_eq!(hint(&state), expected);
    }
}

#[test]
fn figures_mark_them_in_words_in_boxes_and_in_collapsed_subtrees() {
    for (model, expected) in [(Model::Tso, 1), (Model::Sc, 0)] {
        let tree = litmus("sb", model).tree;
        let count = |folding: &Folding, words: &str| {
            let scene = figure::tree_scene(&tree, folding, &TreeStyle::default());
            scene.texts().filter(|&text| text == words).count()
        };
        let mut folding = Folding::all_below(&tree, StepId::ROOT);
        assert_eq!(count(&folding, "√ satisfies the condition"), expected);
        folding.toggle_children(&tree, folding.span(&tree, StepId::ROOT));
        assert_eq!(count(&folding, "√ 1 satisfying"), expected);
    }
}
