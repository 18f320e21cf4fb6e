//! How long a user waits for steps that are not loaded.

use std::time::Instant;

use genmc_trace_viewer::{Control, Direction, Move, Sought, TreeMessage};
use trace::StepId;

use crate::report;
use crate::window::Window;

const PLACES: u64 = 20;

/// Goes to places all over the run, in an order in which each is far from the last. Rounds 0 and 1
/// have different places, so that the second finds nothing loaded by the first.
pub fn jump(window: &mut Window, round: u64) {
    let steps = window.document().reading.summary.steps;
    let (mut selected, mut complete, mut next, mut frames) = (vec![], vec![], vec![], vec![]);
    for place in 0..PLACES {
        let number = (place * 7 % PLACES * 3 + 1 + round) * steps / (3 * PLACES);
        let began = Instant::now();
        window.send(TreeMessage::SelectNumber(number));
        frames.extend(window.draw_until(|it| it.document().selected_number() == Some(number)));
        selected.push(since(began));
        frames.extend(window.finish_loading());
        complete.push(since(began));
        next.push(wait_for(
            window,
            TreeMessage::Move(Move::Execution(Sought::Complete, Direction::Next)),
        ));
    }
    report("jump: the step", selected);
    report("jump: all around it", complete);
    report("next complete", next);
    report("frames meanwhile (wall)", frames);
}

/// Expands the largest collapsed box again and again, so each time that whose branches lie farthest apart.
pub fn open_largest(window: &mut Window) {
    window.send(TreeMessage::Reset);
    window.finish_loading();
    let mut waits = Vec::new();
    for _ in 0..PLACES {
        let (document, tree) = (window.document(), &window.document().trace.tree);
        let collapsed = document
            .layout
            .nodes
            .iter()
            .filter(|node| node.is_collapsed());
        let largest = (collapsed.filter(|node| !node.is_stub))
            .max_by_key(|node| tree.numbers(node.summarised.clone()).count());
        let step = largest.map_or(StepId::ROOT, |node| node.span.first);
        waits.push(wait_for(
            window,
            TreeMessage::Use(Control::ChildConnector, step),
        ));
    }
    report("expand the largest", waits);
}

/// The milliseconds until all that the message brings on show is loaded and drawn.
pub fn wait_for(window: &mut Window, message: TreeMessage) -> f64 {
    let began = Instant::now();
    window.send(message);
    window.finish_loading();
    since(began)
}

fn since(began: Instant) -> f64 {
    began.elapsed().as_secs_f64() * 1e3
}
