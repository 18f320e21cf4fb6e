//! The panel for the selected step: what it is, switches, and its whole graph.

use eframe::egui::{CursorIcon, Frame, Panel, RichText, ScrollArea, Sense, Sides, Ui};
use figure::text::{counted, grouped};
use figure::{Ink, Outcome, Stroke};
use trace::{EventId, StepId, Tables, printable};

use super::{InspectorMessage, OVERLAYS, key};
use crate::camera::Motion;
use crate::paint::from_vec;
use crate::stepping::{self, SteppingMessage};
use crate::tree::{Document, TreeMessage};
use crate::widgets::gestures::{self, Wheel};
use crate::widgets::{View, picture, prose};

const LOW: f32 = 480.0;
const STEPPER_HEIGHT: f32 = 132.0;

pub fn show(ui: &mut Ui, view: &mut View, document: &Document, step: StepId) {
    widen_once(ui);
    let title = |ui: &mut Ui| drop(ui.heading(format!("Step {}", grouped(step.0.into()))));
    Sides::new().show(ui, title, |ui| {
        view.button(ui, "Close", "Select nothing (Esc)", TreeMessage::Deselect);
        view.button(
            ui,
            "Fit graph",
            "Show the whole graph",
            InspectorMessage::Camera(Motion::Fit),
        );
    });
    // Where height is scarce the graph comes first, and the details take scrolling to.
    let is_low = ui.available_height() < LOW;
    ScrollArea::vertical()
        .max_height(ui.available_height() * if is_low { 0.25 } else { 0.4 })
        .auto_shrink([false, true])
        .show(ui, |ui| {
            if let Some(execution) = &view.state.debugger.execution {
                ui.label(prose(view, &execution.sentence, Ink::Text));
            }
            if is_low {
                switches(ui, view, document);
                facts(ui, view, document, step);
            } else {
                facts(ui, view, document, step);
                ui.separator();
                switches(ui, view, document);
            }
        });
    ui.separator();
    // Its height is fixed, so that the graph stays still while one steps through it.
    Panel::bottom("stepper")
        .frame(Frame::NONE)
        .resizable(false)
        .exact_size(STEPPER_HEIGHT.min(ui.available_height() * 0.33))
        .show(ui, |ui| stepping::panel::show(ui, view, document));
    graph(ui, view, document);
}

/// The inspector opens at a share of the window, however much the other panels have taken.
fn widen_once(ui: &mut Ui) {
    let id = ui.scope_id().with("widened");
    if !ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), true)) {
        ui.set_min_width(ui.ctx().content_rect().width() * 0.36);
    }
}

fn facts(ui: &mut Ui, view: &View, document: &Document, step: StepId) {
    let tree = &document.trace.tree;
    let graph = document.inspector.cursor.graph(tree);
    let line = |ui: &mut Ui, text: String, ink: Ink| {
        drop(ui.label(RichText::new(text).monospace().color(view.color(ink))))
    };
    let delta = tree.delta(step);
    match (
        figure::revisit_caption(tree, step),
        graph.id_at(delta.event),
    ) {
        _ if step == StepId::ROOT => line(ui, "the empty graph".into(), Ink::Muted),
        (Some([kind, events]), _) => line(ui, format!("{kind}: {events}"), Ink::Revisit),
        (None, Some(id)) if delta.kind == trace::StepKind::Extension => line(
            ui,
            format!("extension: {}", tree.tables().line(id)),
            Ink::Extension,
        ),
        (None, _) => line(ui, delta.kind.name().into(), Ink::Extension),
    }
    for report in tree.reports_at(step) {
        let outcome = Outcome::of_report(report);
        let place = report
            .line
            .as_ref()
            .map_or_else(String::new, |(file, line)| {
                format!(" at {}:{line}", printable(file))
            });
        line(
            ui,
            format!("{} {}{place}", outcome.sign(), printable(&report.kind)),
            outcome.ink(),
        );
        for text in report
            .message
            .lines()
            .filter(|text| !text.trim().is_empty())
        {
            line(ui, format!("  {}", printable(text)), outcome.ink());
        }
    }
    if let Some(outcome) = tree
        .end(step)
        .filter(|_| !tree.is_failing(step))
        .map(Outcome::Ended)
    {
        line(
            ui,
            format!("{} {}", outcome.sign(), outcome.word()),
            outcome.ink(),
        );
    }
    if tree.leaf(step).is_some_and(|leaf| leaf.witness) {
        let (outcome, condition) = (Outcome::Witness, &document.trace.run.header.condition);
        let text = format!(
            "{} satisfies the condition: {}",
            outcome.sign(),
            printable(condition)
        );
        line(ui, text, outcome.ink());
    }
    let events = counted(graph.ids().count() as u64, "event");
    let below = counted(tree.subtree(step).len() as u64 - 1, "step");
    line(
        ui,
        format!("{events}, {below} below, hash {}", graph.hash()),
        Ink::Muted,
    );
}

fn switches(ui: &mut Ui, view: &mut View, document: &Document) {
    let style = &document.inspector.style;
    ui.horizontal_wrapped(|ui| {
        view.checkbox(ui, style.po, "po", InspectorMessage::TogglePo);
        view.checkbox(ui, style.rf, "rf", InspectorMessage::ToggleRf);
        view.checkbox(ui, style.co, "co", InspectorMessage::ToggleCo);
        for (relation, name) in OVERLAYS {
            let is_on = view.state.debugger.overlays.contains(&relation);
            view.checkbox(ui, is_on, name, SteppingMessage::ToggleOverlay(relation));
        }
        if document
            .inspector
            .diagram
            .as_ref()
            .is_some_and(|diagram| diagram.is_crowded)
        {
            view.checkbox(
                ui,
                style.far_arrows,
                "Far arrows",
                InspectorMessage::ToggleFarArrows,
            );
        }
        view.checkbox(
            ui,
            style.bookkeeping,
            "Bookkeeping events",
            InspectorMessage::ToggleBookkeeping,
        );
    });
    let graph = document.inspector.cursor.graph(&document.trace.tree);
    ui.horizontal_wrapped(|ui| {
        for thread in graph.threads() {
            let is_shown = !style.hidden_threads.contains(&thread);
            view.checkbox(
                ui,
                is_shown,
                &figure::heading(graph, thread),
                InspectorMessage::ToggleThread(thread),
            );
        }
    });
}

fn graph(ui: &mut Ui, view: &mut View, document: &Document) {
    let inspector = &document.inspector;
    let response = picture(ui, ui.available_size(), Sense::CLICK | Sense::DRAG, "Graph");
    let (motions, camera) = gestures::motions(ui, &response, &inspector.camera, Wheel::Pans);
    motions
        .into_iter()
        .for_each(|motion| view.send(InspectorMessage::Camera(motion)));

    let to_screen = camera.to_screen();
    let pointer = response
        .hover_pos()
        .map(|at| to_screen.inverse().point(from_vec(at.to_vec2())));
    let hovered = pointer.and_then(|at| inspector.event_at(at));
    let mut brush = view.brush(ui, response.rect);
    brush.scene(&inspector.drawing.scene, to_screen);
    if let Some(diagram) = &inspector.diagram {
        // The headings stay in sight, however far down a long graph one is.
        if to_screen.point(figure::point(0.0, 45.0)).y < camera.area.min.y && camera.zoom > 0.4 {
            brush.finish(ui);
            brush = view.brush(ui, response.rect);
            brush.block(
                figure::Rect::new(camera.area.min, figure::point(camera.area.width(), 20.0)),
                Ink::Paper,
            );
            for (heading, middle) in diagram.headings() {
                let x = to_screen.point(figure::point(middle, 0.0)).x
                    - figure::text::width(heading, 11.0) / 2.0;
                brush.text(
                    figure::point(x, camera.area.min.y + 9.0),
                    heading,
                    11.0,
                    Ink::Muted,
                );
            }
        }
        // The other end of an rf or co arrow may be far away, so hovering marks both.
        if let Some((id, rect)) = hovered {
            let linked = document
                .trace
                .tree
                .tables()
                .event(id)
                .link
                .pos()
                .and_then(|pos| diagram.rect_of(pos));
            for rect in std::iter::once(rect).chain(linked) {
                brush.rect(
                    to_screen.rect(rect),
                    5.0 * camera.zoom,
                    None,
                    Some(Stroke::solid(Ink::Selection, 2.0)),
                );
            }
        }
    }
    brush.finish(ui);
    key::show(ui, view, response.rect);

    let tables = document.trace.tree.tables();
    let graph = inspector.cursor.graph(&document.trace.tree);
    // A deleted event is drawn, but is no part of this execution.
    let live = hovered
        .map(|(id, _)| (id, tables.event(id).pos))
        .and_then(|(id, pos)| (graph.id_at(pos) == Some(id)).then_some(pos));
    if live.is_some() && !response.dragged() {
        ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    }
    if response.clicked() {
        view.send(SteppingMessage::SelectEvent(live));
    }
    let Some((id, _)) = hovered else { return };
    let linked = tables
        .event(id)
        .link
        .pos()
        .and_then(|pos| inspector.diagram.as_ref()?.rect_of(pos));
    if let Some(rect) = linked.filter(|_| response.double_clicked()) {
        view.send(InspectorMessage::Camera(Motion::Pan(
            camera.area.center() - to_screen.point(rect.center()),
        )));
    }
    response.on_hover_ui_at_pointer(|ui| describe(ui, tables, id, linked.is_some()));
}

fn describe(ui: &mut Ui, tables: &Tables, id: EventId, is_linked: bool) {
    let event = tables.event(id);
    ui.monospace(tables.line(id));
    if event.kind.is_write() && event.link != trace::Link::None {
        ui.monospace(format!("co-after {}", event.link));
    }
    if event.source.is_known() {
        let [file, function] =
            [event.source.file, event.source.function].map(|name| printable(tables.name(name)));
        ui.monospace(format!("{file}:{} {function}", event.source.line));
    }
    if is_linked {
        ui.weak(format!("Double-click to go to {}", event.link));
    }
}
