//! What the selected event is joined to, as rows of links.

use analysis::findings::{Choice, Line};
use eframe::egui::{TextWrapMode, Ui};
use figure::text::{counted, grouped};
use trace::{Event, Graph, Pos, StepId, Tree, printable};

use super::{Execution, SteppingMessage};
use crate::widgets::{View, file_name, link};

/// A row has this many links at most.
const LISTED: usize = 64;

pub fn show(ui: &mut Ui, view: &mut View, execution: &Execution, tree: &Tree, event: &Event) {
    let graph = execution.graph(tree);
    let thread = graph.tables().vocabulary().thread;
    events(ui, view, graph, "Reads from", event.rf().as_slice());
    let title = match graph.operation(event.pos).and_then(|it| it.group()) {
        Some(_) => "Together with",
        None => "Matches",
    };
    events(ui, view, graph, title, &execution.partners);
    events(ui, view, graph, "Waits for", &execution.requests);
    events(ui, view, graph, "Is waited for by", &execution.waits);
    if let Some(choices) = execution.choices.get(&event.pos) {
        other_choices(ui, view, tree, graph, event.pos, choices);
    }
    if let Some(round) = &execution.round {
        let (arrived, size) = (round.arrivals.len(), counted(round.size, thread));
        let title = format!("Barrier round, {arrived} of {size}");
        events(ui, view, graph, &title, &round.arrivals);
    }
}

fn events(ui: &mut Ui, view: &mut View, graph: Graph, title: &str, events: &[Pos]) {
    if events.is_empty() {
        return;
    }
    row(ui, title, |ui| {
        for &event in events.iter().take(LISTED) {
            if link(ui, view, name(graph, event)).clicked() {
                view.send(SteppingMessage::SelectEvent(Some(event)));
            }
        }
        if events.len() > LISTED {
            ui.weak(format!("and {} more", events.len() - LISTED));
        }
    });
}

fn other_choices(
    ui: &mut Ui,
    view: &mut View,
    tree: &Tree,
    graph: Graph,
    read: Pos,
    choices: &[Choice],
) {
    let has_values = graph.operation(read).is_none();
    let title = if has_values {
        "Other choices"
    } else {
        "Elsewhere matches"
    };
    row(ui, title, |ui| {
        for &Choice { write, value, step } in choices {
            let source = match write.pos().filter(|_| !has_values) {
                Some(send) => name(graph, send),
                None => format!("{} from {write}", graph.tables().value_text(value)),
            };
            let step = if has_values {
                step
            } else {
                first_end(tree, step)
            };
            let text = format!("{source}, step {}", grouped(tree.number(step)));
            if link(ui, view, text).clicked() {
                view.send(SteppingMessage::Choose { read, step });
            }
        }
    });
}

/// The step of a match has few of its interleaving's calls, so a link leads as far below as is loaded.
fn first_end(tree: &Tree, step: StepId) -> StepId {
    let first_child = |&step: &StepId| {
        tree.children(step)
            .next()
            .filter(|&it| tree.unloaded(it).is_none())
    };
    std::iter::successors(Some(step), first_child)
        .last()
        .unwrap_or(step)
}

pub fn row(ui: &mut Ui, title: &str, entries: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        ui.spacing_mut().item_spacing.x = 12.0;
        ui.weak(title);
        entries(ui);
    });
}

/// A send that another execution matches need not be in this graph.
fn name(graph: Graph, pos: Pos) -> String {
    let (tables, thread) = (graph.tables(), graph.thread_title(pos.thread));
    let Some(id) = graph.id_at(pos) else {
        return format!("{thread}, {} {}", tables.vocabulary().event, pos.index);
    };
    let event = tables.event(id);
    match tables.operation(id) {
        Some(_) => {
            let call = printable(tables.name(event.spelling));
            format!("{thread}: {call} at {}", place(graph, event))
        }
        None => format!("{} at {}", tables.line(id), place(graph, event)),
    }
}

pub fn place(graph: Graph, event: &Event) -> String {
    Line::of(graph, event).map_or_else(
        || event.pos.to_string(),
        |line| format!("{}:{}", file_name(&line.file), line.line),
    )
}
