//! The inspector's controls.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use eframe::egui::{Checkbox, ScrollArea, Ui};
use figure::text::capitalised;
use figure::{Filter, Relation};
use trace::{Graph, Name, printable};

use super::{Form, Inspector, InspectorMessage, OVERLAYS};
use crate::Document;
use crate::camera::Motion;
use crate::stepping::SteppingMessage;
use crate::widgets::{View, field, options_menu};

const FORMS: [(Form, &str, &str); 3] = [
    (Form::Changes, "Changes", "What the step changed"),
    (
        Form::Graph,
        "Graph",
        "The threads side by side, with each event's line",
    ),
    (
        Form::List,
        "List",
        "The events in interleaved order, with their source",
    ),
];
/// How many variables the filter offers. Others can be typed.
const OFFERED_VARIABLES: usize = 5;
const MENU_HEIGHT: f32 = 480.0;

pub fn show(ui: &mut Ui, view: &mut View, document: &Document) {
    let inspector = &document.inspector;
    let graph = inspector.cursor.graph(&document.trace.tree);
    ui.spacing_mut().item_spacing.x = 3.0;
    for (form, label, tip) in FORMS {
        let message = InspectorMessage::SetForm(form);
        view.switch(ui, form == inspector.form(), label, tip, message);
    }
    ui.separator();
    let label = if is_narrowed(inspector) {
        "Filter (on)"
    } else {
        "Filter"
    };
    options_menu(ui, label, |ui| {
        ui.set_max_height(MENU_HEIGHT);
        ScrollArea::vertical().show(ui, |ui| {
            filters(ui, view, inspector, graph);
            ui.separator();
            if view.state.vocabulary().has_memory {
                calls(ui, view, inspector);
                ui.separator();
                let (style, message) = (&inspector.view.style, InspectorMessage::ToggleBookkeeping);
                view.checkbox(ui, style.bookkeeping, "Bookkeeping events", message);
            }
            threads(ui, view, inspector, graph);
        });
    });
    options_menu(ui, "Arrows", |ui| arrows(ui, view, inspector));
    if inspector.has_finding() && inspector.form() != Form::Changes {
        let message = InspectorMessage::ToggleOnlyFinding;
        view.checkbox(ui, inspector.view.only_focus, "Finding only", message);
    }
}

/// From right to left in the tab bar.
pub fn in_tab_bar(ui: &mut Ui, view: &mut View, document: &Document) {
    let tip = "Show as much as stays legible";
    view.button(ui, "Fit graph", tip, InspectorMessage::Camera(Motion::Fit));
    if document.inspector.view.has_opened() {
        let tip = "Close the gaps and calls that were opened";
        view.button(ui, "Fold again", tip, InspectorMessage::FoldAgain);
    }
}

fn is_narrowed(inspector: &Inspector) -> bool {
    let view = &inspector.view;
    let folds = view.fold_calls || !view.folded_functions.is_empty();
    let filters = inspector.form() != Form::Changes && (folds || view.filter != Filter::default());
    filters || !view.style.hidden_threads.is_empty()
}

fn filters(ui: &mut Ui, view: &mut View, inspector: &Inspector, graph: Graph) {
    let mut filter = inspector.view.filter.clone();
    if view.state.vocabulary().has_memory {
        ui.checkbox(&mut filter.atomics_and_locks, "Atomics and locks only");
        ui.checkbox(&mut filter.shared_only, "Shared locations only");
    }
    let event = filter.causes_of.or(view.state.debugger.event());
    let label = match event {
        Some(event) => format!("What {event} depends on"),
        None => view.say("What the selected event depends on"),
    };
    let mut is_on = filter.causes_of.is_some();
    ui.add_enabled(event.is_some(), Checkbox::new(&mut is_on, label));
    filter.causes_of = event.filter(|_| is_on);

    let mut variable = filter.variable.take().unwrap_or_default();
    let [name, hint] = ["Variable", "one variable only"].map(|words| view.say(words));
    field(ui, &mut variable, &name, &hint, 240.0);
    for name in busiest_locations(graph) {
        let is_chosen = variable == name;
        if ui.selectable_label(is_chosen, printable(name)).clicked() {
            variable = if is_chosen { "" } else { name }.into();
        }
    }
    filter.variable = Some(variable).filter(|name| !name.trim().is_empty());
    if filter != inspector.view.filter {
        view.send(InspectorMessage::SetFilter(filter));
    }
}

fn busiest_locations(graph: Graph<'_>) -> impl Iterator<Item = &str> {
    let mut uses = BTreeMap::<&str, usize>::new();
    for event in graph.events() {
        let has_channel = graph.operation(event.pos).is_some() && event.location != Name::EMPTY;
        if event.kind.is_read() || event.kind.is_write() || has_channel {
            *uses.entry(graph.tables().name(event.location)).or_default() += 1;
        }
    }
    let mut names: Vec<_> = uses.into_iter().collect();
    names.sort_by_key(|&(_, uses)| Reverse(uses));
    (names.into_iter().map(|(name, _)| name)).take(OFFERED_VARIABLES)
}

/// Offers to fold every call, or those of a function that the current stack is in.
fn calls(ui: &mut Ui, view: &mut View, inspector: &Inspector) {
    let (stack, folded) = (
        &view.state.debugger.stack.calls,
        &inspector.view.folded_functions,
    );
    let called = stack.frames.iter().skip(stack.site).rev().skip(1);
    let functions: BTreeSet<_> = called.map(|frame| &frame.function).chain(folded).collect();
    let each = functions.into_iter().map(|function| {
        (
            folded.contains(function),
            format!("Fold {}()", printable(function)),
            InspectorMessage::ToggleFoldedFunction(function.clone()),
        )
    });
    let all = (
        inspector.view.fold_calls,
        "Fold every call".into(),
        InspectorMessage::ToggleFoldCalls,
    );
    for (mut is_on, label, message) in std::iter::once(all).chain(each) {
        if ui.checkbox(&mut is_on, label).changed() {
            // The selected event is always shown, so its call would stay open.
            view.send(SteppingMessage::SelectEvent(None));
            view.send(message);
        }
    }
}

fn threads(ui: &mut Ui, view: &mut View, inspector: &Inspector, graph: Graph) {
    let style = &inspector.view.style;
    for thread in graph.threads() {
        let is_shown = !style.hidden_threads.contains(&thread);
        let message = InspectorMessage::ToggleThread(thread);
        view.checkbox(ui, is_shown, &figure::heading(graph, thread), message);
    }
}

fn arrows(ui: &mut Ui, view: &mut View, inspector: &Inspector) {
    let style = &inspector.view.style;
    let words = view.state.vocabulary();
    if !words.has_memory {
        let (order, thread) = (capitalised(words.order), words.thread);
        let is_across = inspector.overlays.contains(&Relation::Hb);
        view.checkbox(
            ui,
            style.rf,
            &capitalised(words.links),
            InspectorMessage::ToggleRf,
        );
        view.checkbox(
            ui,
            style.po,
            &format!("{order} within {thread}s"),
            InspectorMessage::TogglePo,
        );
        let message = InspectorMessage::ToggleOverlay(Relation::Hb);
        return view.checkbox(ui, is_across, &format!("{order} across {thread}s"), message);
    }
    view.checkbox(ui, style.po, "po", InspectorMessage::TogglePo);
    view.checkbox(ui, style.rf, "rf", InspectorMessage::ToggleRf);
    view.checkbox(ui, style.co, "co", InspectorMessage::ToggleCo);
    for (relation, name) in OVERLAYS {
        let is_on = inspector.overlays.contains(&relation);
        view.checkbox(ui, is_on, name, InspectorMessage::ToggleOverlay(relation));
    }
    let message = InspectorMessage::ToggleFarArrows;
    view.checkbox(ui, style.far_arrows, "Far arrows", message);
}
