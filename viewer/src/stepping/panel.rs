//! The pane of details: the buttons that step, and the selected event or else the step.

use analysis::findings::{Choice, Line, event_sentence};
use eframe::egui::{ComboBox, ScrollArea, TextWrapMode, Ui};
use figure::Ink;
use figure::text::{counted, grouped};
use trace::{Event, Graph};

use super::{Execution, Order, SteppingMessage, facts};
use crate::widgets::{View, file_name, link, prose};
use crate::{Direction, Document};

const ORDERS: [(Order, &str, &str); 2] = [
    (
        Order::Program,
        "Program order",
        "An order that agrees with po and rf; an interleaving, if there is one",
    ),
    (
        Order::Addition,
        "Order added",
        "The order in which the explorer added the events",
    ),
];

pub fn show(ui: &mut Ui, view: &mut View, document: &Document) {
    let Some(execution) = &view.state.debugger.execution else {
        return;
    };
    let graph = execution.graph(&document.trace.tree);
    ScrollArea::horizontal().id_salt("buttons").show(ui, |ui| {
        ui.horizontal(|ui| buttons(ui, view, execution, graph))
    });
    let area = ScrollArea::vertical().id_salt("event").auto_shrink(false);
    area.min_scrolled_height(0.0).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        match execution.event.and_then(|event| graph.get(event)) {
            Some(event) => describe(ui, view, execution, graph, event),
            None => {
                ui.label(prose(view, &execution.sentence, Ink::Text));
                facts::show(ui, view, document, execution.step);
            }
        }
    });
}

fn buttons(ui: &mut Ui, view: &mut View, execution: &Execution, graph: Graph) {
    ui.spacing_mut().item_spacing.x = 4.0;
    for (label, tip, message) in [
        (
            "First",
            "The first event",
            SteppingMessage::StepToEnd(Direction::Previous),
        ),
        (
            "Back",
            "The previous event (,)",
            SteppingMessage::Step(Direction::Previous),
        ),
        (
            "Forward",
            "The next event (.)",
            SteppingMessage::Step(Direction::Next),
        ),
        (
            "Last",
            "The last event",
            SteppingMessage::StepToEnd(Direction::Next),
        ),
    ] {
        view.button(ui, label, tip, message);
    }
    let current = view.state.debugger.order;
    let (_, name, _) = ORDERS[usize::from(current == Order::Addition)];
    let menu = ComboBox::from_id_salt("order")
        .selected_text(name)
        .show_ui(ui, |ui| {
            for (order, name, tip) in ORDERS {
                view.switch(
                    ui,
                    order == current,
                    name,
                    tip,
                    SteppingMessage::SetOrder(order),
                );
            }
        });
    menu.response.accessible_name("Order of stepping");
    let name =
        |lock: Option<u32>| lock.map_or("All threads".into(), |thread| format!("Only T{thread}"));
    let menu = ComboBox::from_id_salt("lock")
        .selected_text(name(execution.lock))
        .show_ui(ui, |ui| {
            for lock in std::iter::once(None).chain(graph.threads().map(Some)) {
                view.switch(
                    ui,
                    lock == execution.lock,
                    &name(lock),
                    "Where stepping stops (L)",
                    SteppingMessage::Lock(lock),
                );
            }
        });
    menu.response.accessible_name("Threads to step through");
}

fn describe(ui: &mut Ui, view: &mut View, execution: &Execution, graph: Graph, event: &Event) {
    ui.label(prose(view, &event_sentence(graph, event), Ink::Text));
    if let Some(write) = event.rf().and_then(|write| graph.get(write)) {
        row(ui, "Reads from", |ui| event_link(ui, view, graph, write));
    }
    if let Some(choices) = execution.choices.get(&event.pos) {
        row(ui, "Other choices", |ui| {
            for &Choice {
                write, value, step, ..
            } in choices
            {
                let value = graph.tables().value_text(value);
                if link(
                    ui,
                    view,
                    format!("{value} from {write}, step {}", grouped(step.0.into())),
                )
                .clicked()
                {
                    view.send(SteppingMessage::Choose {
                        read: event.pos,
                        step,
                    });
                }
            }
        });
    }
    if let Some(round) = &execution.round {
        let title = format!(
            "Barrier round, {} of {}",
            round.arrivals.len(),
            counted(round.size, "thread")
        );
        row(ui, &title, |ui| {
            for arrival in round
                .arrivals
                .iter()
                .filter_map(|&arrival| graph.get(arrival))
            {
                event_link(ui, view, graph, arrival);
            }
        });
    }
    if execution.is_stepping {
        row(ui, "Threads", |ui| {
            for thread in graph.threads() {
                let latest = execution.latest_events.get(&thread);
                let text = match latest.and_then(|&latest| graph.get(latest)) {
                    None => format!("T{thread} not started"),
                    Some(latest) if latest.kind == trace::Kind::ThreadEnd => {
                        format!("T{thread} ended")
                    }
                    Some(latest) => format!("T{thread} at {}", place(graph, latest)),
                };
                ui.colored_label(view.color(Ink::Selection), text);
            }
        });
    }
}

fn row(ui: &mut Ui, title: &str, entries: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        ui.spacing_mut().item_spacing.x = 12.0;
        ui.weak(title);
        entries(ui);
    });
}

fn event_link(ui: &mut Ui, view: &mut View, graph: Graph, event: &Event) {
    let label = graph
        .id_at(event.pos)
        .map_or("", |id| graph.tables().line(id));
    if link(ui, view, format!("{label} at {}", place(graph, event))).clicked() {
        view.send(SteppingMessage::SelectEvent(Some(event.pos)));
    }
}

fn place(graph: Graph, event: &Event) -> String {
    Line::of(graph, event).map_or_else(
        || event.pos.to_string(),
        |line| format!("{}:{}", file_name(&line.file), line.line),
    )
}
