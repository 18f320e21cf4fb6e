//! The inspector's pane: its controls, and the picture.

use eframe::egui::{CursorIcon, Response, Sense, Ui};
use figure::text::{self, CAPTION, counted};
use figure::{Ink, Item, Rect, Stroke, point};
use trace::{EventId, Tables, printable};

use super::{Arranged, InspectorMessage, bar};
use crate::camera::{Camera, Motion};
use crate::paint::{Brush, from_vec};
use crate::stepping::SteppingMessage;
use crate::tree::Document;
use crate::widgets::gestures::{self, Wheel};
use crate::widgets::{View, picture};

const HEADING_HEIGHT: f64 = 20.0;
const SCROLL_MARK: f64 = 3.0;

pub fn show(ui: &mut Ui, view: &mut View, document: &Document) {
    ui.horizontal_wrapped(|ui| bar::show(ui, view, document));
    let (inspector, tree) = (&document.inspector, &document.trace.tree);
    let sense = Sense::CLICK | Sense::DRAG;
    let response = picture(ui, ui.available_size(), sense, "Picture of the execution");
    let (motions, mut camera) = gestures::motions(ui, &response, &inspector.camera, Wheel::Pans);
    camera.stay_over(inspector.bounds());
    for motion in motions {
        view.send(InspectorMessage::Camera(motion));
    }
    let Some(arranged) = &inspector.arranged else {
        return;
    };
    let (graph, to_screen) = (inspector.cursor.graph(tree), camera.to_screen());
    let pointer = response.hover_pos().or(response.interact_pointer_pos());
    let pointer = pointer.map(|at| to_screen.inverse().point(from_vec(at.to_vec2())));
    let event = pointer.and_then(|at| arranged.event_at(graph, at));
    let fold = pointer.and_then(|at| arranged.fold_at(at));
    // The other end of an rf or co arrow may be far away, so pointing marks both.
    let linked = event.and_then(|(id, _)| arranged.rect_of(tree.tables().event(id).link.pos()?));

    let mut brush = view.brush(ui, response.rect);
    brush.scene(&inspector.drawing.scene, to_screen);
    let pointed = [event.map(|it| it.1), fold.map(|it| it.1), linked];
    for rect in pointed.into_iter().flatten() {
        let ring = Some(Stroke::solid(Ink::Selection, 2.0));
        brush.rect(to_screen.rect(rect), 5.0 * camera.zoom, None, ring);
    }
    brush.finish(ui);
    // A brush puts all text above all shapes, so what covers text needs a second one.
    let mut brush = view.brush(ui, response.rect);
    pin_headings(&mut brush, arranged, &camera);
    mark_scrolling(&mut brush, inspector.bounds(), &camera);
    brush.finish(ui);

    if let Some(legend) = &mut view.legend {
        let sight = camera.sight();
        let shapes = inspector.drawing.scene.shapes.iter();
        legend.explain(shapes.filter(|shape| shape.bounds().overlaps(sight)));
        let marks = inspector.legend.iter();
        let marks = marks.filter(|entry| entry.places.iter().any(|place| place.overlaps(sight)));
        legend.add(marks.map(|entry| entry.scene.clone()));
    }

    if let Some((item, rect)) = fold {
        if arranged.is_stretch() {
            return offer_to_move(
                response,
                view,
                item,
                rect.center().y < arranged.size().y / 2.0,
            );
        }
        return offer_to_open(response, view, item);
    }
    // A deleted event is drawn, but is no part of this execution.
    let live = event.map(|(id, _)| (id, tree.tables().event(id).pos));
    let live = live.and_then(|(id, pos)| (graph.id_at(pos) == Some(id)).then_some(pos));
    if live.is_some() && !response.dragged() {
        ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    }
    if response.clicked() {
        view.send(SteppingMessage::SelectEvent(live));
    }
    if let Some(rect) = linked.filter(|_| response.double_clicked()) {
        let by = camera.area.center() - to_screen.point(rect.center());
        view.send(InspectorMessage::Camera(Motion::Pan(by)));
    }
    if let Some((id, _)) = event {
        response.on_hover_ui_at_pointer(|ui| describe(ui, tree.tables(), id, linked.is_some()));
    }
}

fn offer_to_open(response: Response, view: &mut View, item: &Item) {
    let events = counted(item.events().len() as u64, view.state.vocabulary().event);
    let response = response.on_hover_cursor(CursorIcon::PointingHand);
    if (response.on_hover_text_at_pointer(format!("Click to show {events}"))).clicked() {
        view.send(InspectorMessage::Open(item.clone()));
    }
}

/// Selecting the nearest event of a gap moves the stretch there.
fn offer_to_move(response: Response, view: &mut View, gap: &Item, is_above: bool) {
    let (tip, nearest) = match is_above {
        true => ("Click for the earlier events", gap.events().last()),
        false => ("Click for the later events", gap.events().first()),
    };
    let response = response.on_hover_cursor(CursorIcon::PointingHand);
    if response.on_hover_text_at_pointer(view.say(tip)).clicked() {
        view.send(SteppingMessage::SelectEvent(nearest.copied()));
    }
}

/// The headings stay in sight, however far down a long picture one is.
fn pin_headings(brush: &mut Brush, arranged: &Arranged, camera: &Camera) {
    let own_height = match arranged {
        Arranged::Changes(_) => 45.0,
        Arranged::Events(_) => 5.0,
    };
    if camera.sight().min.y <= own_height || camera.zoom <= 0.4 {
        return;
    }
    let area = camera.area;
    let band = Rect::new(area.min, point(area.width(), HEADING_HEIGHT));
    brush.block(band, Ink::Paper);
    for (heading, middle) in arranged.headings() {
        let middle = camera.to_screen().point(point(middle, 0.0)).x;
        let at = point(
            middle - text::width(heading, CAPTION) / 2.0,
            band.center().y,
        );
        brush.text(at, heading, CAPTION, Ink::Muted);
    }
}

/// Thin bars along the right and the bottom say which part of the picture is in sight.
fn mark_scrolling(brush: &mut Brush, picture: Rect, camera: &Camera) {
    let (area, sight) = (camera.area, camera.sight());
    let shares = |from: f64, to: f64, whole: f64| {
        let [from, to] = [from, to].map(|at| (at / whole).clamp(0.0, 1.0));
        (to - from < 1.0).then_some((from, to - from))
    };
    if let Some((from, length)) = shares(sight.min.y, sight.max.y, picture.height()) {
        let corner = point(area.max.x - SCROLL_MARK, area.min.y + from * area.height());
        let size = point(SCROLL_MARK, length * area.height());
        brush.block(Rect::new(corner, size), Ink::Border);
    }
    if let Some((from, length)) = shares(sight.min.x, sight.max.x, picture.width()) {
        let corner = point(area.min.x + from * area.width(), area.max.y - SCROLL_MARK);
        let size = point(length * area.width(), SCROLL_MARK);
        brush.block(Rect::new(corner, size), Ink::Border);
    }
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
