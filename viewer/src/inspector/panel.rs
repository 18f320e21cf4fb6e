//! The panel for the selected step: what it is, switches, and its whole graph.

use eframe::egui::{CursorIcon, Sense, Ui};
use figure::{Ink, Stroke};
use trace::{EventId, Tables, printable};

use super::{InspectorMessage, bar, key};
use crate::camera::Motion;
use crate::paint::from_vec;
use crate::stepping::SteppingMessage;
use crate::tree::Document;
use crate::widgets::gestures::{self, Wheel};
use crate::widgets::{View, picture};

pub fn show(ui: &mut Ui, view: &mut View, document: &Document) {
    ui.horizontal_wrapped(|ui| bar::show(ui, view, document));
    graph(ui, view, document);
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
