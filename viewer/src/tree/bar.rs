//! The tree's controls, in its tab bar.

use eframe::egui::{Button, Slider, SliderClamping, Ui};

use super::{Document, TreeMessage};
use crate::Message;
use crate::camera::{MAX_ZOOM, Motion};
use crate::widgets::{View, options_menu};

/// From right to left.
pub fn show(ui: &mut Ui, view: &mut View, document: &Document) {
    let look = TreeMessage::Camera;
    view.button(ui, "Fit", "Show all boxes (F)", look(Motion::Fit));
    view.button(ui, "+", "Zoom in (+)", look(Motion::ZoomBy(1.25)));
    let percent = document.camera.zoom * 100.0;
    let digits = if percent < 1.0 { 2 } else { 0 };
    let button = Button::new(format!("{percent:.digits$}%")).min_size([52.0, 0.0].into());
    if ui.add(button).on_hover_text("Zoom to 100% (0)").clicked() {
        view.send(look(Motion::ZoomTo(1.0)));
    }
    view.button(ui, "−", "Zoom out (−)", look(Motion::ZoomBy(0.8)));
    options_menu(ui, "Boxes", |ui| {
        folding(ui, view, document);
        ui.separator();
        sizes(ui, view, percent);
    });
}

fn folding(ui: &mut Ui, view: &mut View, document: &Document) {
    let (folding, style) = (&document.folding, &view.state.settings.style);
    view.checkbox(ui, folding.compact, "Compact", TreeMessage::ToggleCompact);
    let message = TreeMessage::ToggleBookkeeping;
    if view.state.vocabulary().has_memory {
        view.checkbox(ui, folding.bookkeeping, "Bookkeeping", message);
    }
    let message = Message::ToggleWholeGraphs;
    view.checkbox(ui, !style.graph.excerpt, "Whole graphs in boxes", message);
    let tip = "Fold the tree as it was when it was opened";
    view.button(ui, "Reset", tip, TreeMessage::Reset);
}

fn sizes(ui: &mut Ui, view: &mut View, mut percent: f64) {
    let style = &view.state.settings.style;
    let (mut margin, mut text_size) = (style.margin, style.text_size);
    let slider = Slider::new(&mut margin, 4.0..=120.0).integer();
    if ui.add(slider.text("Margin")).changed() {
        view.send(Message::SetMargin(margin));
    }
    let slider = Slider::new(&mut text_size, 8.0..=32.0).integer();
    if ui.add(slider.text("Text size")).changed() {
        view.send(Message::SetTextSize(text_size));
    }
    let slider = Slider::new(&mut percent, 1.0..=MAX_ZOOM * 100.0)
        .logarithmic(true)
        .clamping(SliderClamping::Edits)
        .max_decimals(0);
    if ui.add(slider.suffix("%").text("Zoom")).changed() {
        view.send(TreeMessage::Camera(Motion::ZoomTo(percent / 100.0)));
    }
}
