//! A run that is read piece by piece looks and behaves like one that is loaded whole.

mod browsing;
mod files;
mod scans;

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use analysis::findings::Explanation;
use figure::Outcome;
use genmc_trace_viewer::findings::FindingsMessage;
use genmc_trace_viewer::{Control, Direction, Limits, Message, Move, Notice, Sought};
use genmc_trace_viewer::{State, TreeMessage};
use tempfile::NamedTempFile;
use trace::{Link, Pos, Tally};

use crate::generated::generated;
use crate::session::Session;
use crate::tools::opening;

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
