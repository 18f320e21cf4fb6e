//! The pane of details: the buttons that step, and the selected event or else the step.

use analysis::findings::event_sentence;
use eframe::egui::{ComboBox, ScrollArea, Ui};
use figure::text::grouped;
use figure::{Ink, short_heading};
use trace::{Event, Graph, Tree};

use super::links::{self, place, row};
use super::{Execution, Order, SteppingMessage, facts};
use crate::widgets::{View, prose};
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
const ORDERS_OF_OPERATIONS: [(Order, &str, &str); 2] = [
    (
        Order::Program,
        "Program order",
        "As the threads made their events",
    ),
    (
        Order::Addition,
        "Order of issue",
        "As the explorer let the events take effect",
    ),
];

pub fn show(ui: &mut Ui, view: &mut View, document: &Document) {
    let Some(execution) = &view.state.debugger.execution else {
        return;
    };
    let graph = execution.graph(&document.trace.tree);
    ScrollArea::horizontal().id_salt("buttons").show(ui, |ui| {
        ui.horizontal(|ui| {
            buttons(ui, view, execution, graph);
            ui.weak(view.say(&position(execution, &document.trace.tree)));
        })
    });
    let area = ScrollArea::vertical().id_salt("event").auto_shrink(false);
    area.min_scrolled_height(0.0).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        match execution.event.and_then(|event| graph.get(event)) {
            Some(event) => describe(ui, view, execution, &document.trace.tree, event),
            None => {
                ui.label(prose(view, &execution.sentence, Ink::Text));
                facts::show(ui, view, document, execution.step);
            }
        }
    });
}

/// Such as `event 5 of 19`.
fn position(execution: &Execution, tree: &Tree) -> String {
    let of = |noun, own, all| format!("{noun} {} of {}", grouped(own), grouped(all));
    let total = tree.total();
    let number =
        (execution.ordinal).map(|own| of("execution", own, total.complete + total.blocked));
    let event = (execution.progress()).map(|(own, all)| of("event", own as u64, all as u64));
    Vec::from_iter(number.into_iter().chain(event)).join(", ")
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
    let (current, vocabulary) = (view.state.debugger.order, view.state.vocabulary());
    let orders = if vocabulary.has_program_order {
        ORDERS
    } else {
        ORDERS_OF_OPERATIONS
    };
    let (_, name, _) = orders[usize::from(current == Order::Addition)];
    let menu = ComboBox::from_id_salt("order")
        .selected_text(name)
        .show_ui(ui, |ui| {
            for (order, name, tip) in orders {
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
    let name = |lock: Option<u32>| match lock {
        Some(thread) => format!("Only {}", short_heading(vocabulary, thread)),
        None => format!("All {}s", vocabulary.thread),
    };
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
    menu.response
        .accessible_name(view.say("Threads to step through"));
}

fn describe(ui: &mut Ui, view: &mut View, execution: &Execution, tree: &Tree, event: &Event) {
    let (graph, vocabulary) = (execution.graph(tree), view.state.vocabulary());
    ui.label(prose(view, &event_sentence(graph, event), Ink::Text));
    links::show(ui, view, execution, tree, event);
    if execution.is_stepping {
        row(ui, &view.say("Threads"), |ui| {
            for thread in graph.threads() {
                let latest = execution.latest_events.get(&thread);
                let thread = short_heading(vocabulary, thread);
                let text = match latest.and_then(|&latest| graph.get(latest)) {
                    None => format!("{thread} not started"),
                    Some(latest) if latest.kind == trace::Kind::ThreadEnd => {
                        format!("{thread} ended")
                    }
                    Some(latest) => format!("{thread} at {}", place(graph, latest)),
                };
                ui.colored_label(view.color(Ink::Selection), text);
            }
        });
    }
}
