//! The profile's flame graph.

use analysis::Line;
use analysis::questions::{CallNode, CallTree};
use eframe::egui::{CursorIcon, Label, ScrollArea, Sense, Ui, vec2};
use figure::text::{counted, grouped};
use figure::{Flame, Ink, Stroke, Transform};
use trace::{Vocabulary, printable};

use super::{QuestionMessage, StepOf};
use crate::paint::from_vec;
use crate::source::SourceMessage;
use crate::tools::Tool;
use crate::widgets::{View, link, picture};

/// `zoomed` is the node that takes the whole width.
pub fn show(ui: &mut Ui, view: &mut View, calls: &CallTree, zoomed: Option<usize>) {
    ui.horizontal(|ui| caption(ui, view, calls, zoomed));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let width = ui.available_width();
        let flame = Flame::new(calls, zoomed, width.into());
        let size = vec2(width, flame.size().y as f32);
        let response = picture(ui, size, Sense::CLICK, "Flame graph of the calls");
        let corner = from_vec(response.rect.min.to_vec2());
        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let pointed = pointer.and_then(|at| flame.node_at(from_vec(at.to_vec2()) - corner));

        let to_screen = Transform::shift(corner);
        let mut brush = view.brush(ui, response.rect.expand(1.0));
        brush.scene(&flame.drawing().scene, to_screen);
        for (_, bar) in (flame.nodes()).filter(|&(node, _)| [pointed, zoomed].contains(&Some(node)))
        {
            let ring = Some(Stroke::solid(Ink::Selection, 1.5));
            brush.rect(to_screen.rect(bar), 3.0, None, ring);
        }
        brush.finish(ui);

        let Some(index) = pointed else { return };
        let node = &calls.nodes[index];
        let response = response.on_hover_cursor(CursorIcon::PointingHand);
        if (response.on_hover_text_at_pointer(in_words(view.state.vocabulary(), calls, node)))
            .clicked()
        {
            view.send(QuestionMessage::ZoomFlame(Some(index)));
            if let Some(line) = node.line.clone() {
                let (file, line) = (line.file, line.line);
                view.send(SourceMessage::ShowLine(Line { file, line }, node.column));
            }
        }
    });
}

fn caption(ui: &mut Ui, view: &mut View, calls: &CallTree, zoomed: Option<usize>) {
    let Some(node) = zoomed.map(|node| &calls.nodes[node]) else {
        let hint =
            "A bar is as wide as its part of the executions. A click zooms in and shows its line.";
        ui.add(Label::new(eframe::egui::RichText::new(view.say(hint)).weak()).truncate());
        return;
    };
    view.button(
        ui,
        "All calls",
        "Zoom out",
        QuestionMessage::ZoomFlame(None),
    );
    let step = node.cost.step;
    let text = format!("Costliest choice: step {}", grouped(step));
    if link(ui, view, text).clicked() {
        view.send(QuestionMessage::Choose(
            Tool::Profile,
            StepOf::ThisRun(step),
        ));
    }
    ui.add(Label::new(in_words(view.state.vocabulary(), calls, node)).truncate());
}

fn in_words(vocabulary: &Vocabulary, calls: &CallTree, node: &CallNode) -> String {
    format!(
        "{}: {}, with {} below its choices",
        printable(&node.name),
        node.cost.factor_text(calls.executions, grouped),
        counted(node.cost.all.executions, vocabulary.execution)
    )
}
