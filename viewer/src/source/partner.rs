//! The other side of the selected call's match, which gets half of the source pane.

use analysis::findings::Line;
use eframe::egui::{Label, RichText, ScrollArea, Ui};
use figure::Ink;
use trace::{Graph, Pos, printable};

use super::SourceMessage;
use crate::stepping::SteppingMessage;
use crate::widgets::{View, file_name, link};

/// The selected event, its partners, and the one of them whose source is on show.
#[derive(Debug)]
pub struct Sides {
    pub own: Pos,
    pub partners: Vec<Pos>,
    pub shown: Pos,
    pub line: Line,
}

impl Sides {
    /// `None` for an event without a partner. Shows the partner in `thread`, or else the first.
    pub(super) fn of(graph: Graph, own: Pos, thread: Option<u32>) -> Option<Sides> {
        let partners = graph.partners(own);
        let wanted = partners.iter().find(|it| Some(it.thread) == thread);
        let shown = *wanted.or(partners.first())?;
        Some(Sides {
            own,
            line: Line::of(graph, graph.get(shown)?)?,
            partners,
            shown,
        })
    }
}

/// Such as `rank 1: Send to 0, tag 0 · ring.c:13`.
fn title(graph: Graph, event: Pos) -> String {
    let call = graph.id_at(event).map(|id| graph.tables().title(id));
    let line = graph.get(event).and_then(|event| Line::of(graph, event));
    let place = line.map(|line| format!(" · {}:{}", file_name(&line.file), line.line));
    let (thread, call) = (graph.thread_title(event.thread), call.unwrap_or_default());
    printable(&format!("{thread}: {call}{}", place.unwrap_or_default())).into()
}

pub(super) fn own_heading(ui: &mut Ui, view: &View, graph: Graph, sides: &Sides) {
    let text = RichText::new(title(graph, sides.own)).color(view.color(Ink::Selection));
    ui.add(Label::new(text).truncate());
}

/// A link to the partner on show, after a button for each if there are several.
pub(super) fn partner_heading(ui: &mut Ui, view: &mut View, graph: Graph, sides: &Sides) {
    let choices = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for &partner in sides.partners.iter().filter(|_| sides.partners.len() > 1) {
            let name = figure::short_heading(graph.tables().vocabulary(), partner.thread);
            let choice = ui.selectable_label(partner == sides.shown, name);
            let tip = |ui: &mut Ui| drop(ui.label(title(graph, partner)));
            if choice.on_hover_ui(tip).clicked() {
                view.send(SourceMessage::ShowPartner(partner));
            }
        }
        let link = link(ui, view, title(graph, sides.shown));
        if link.on_hover_text("Select this side").clicked() {
            view.send(SteppingMessage::SelectEvent(Some(sides.shown)));
        }
    };
    (ScrollArea::horizontal().id_salt("partners")).show(ui, |ui| ui.horizontal(choices));
}
