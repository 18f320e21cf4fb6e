//! The debugger's parts of the window.

mod findings;
pub mod key;
mod source;
pub mod stepper;

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{self, Align, Button, FontId, Frame, Margin, Response, RichText, Ui};
use figure::Ink;
use figure::text::counted;
use trace::printable;

use super::Message;
use crate::keys;
use crate::panels::View;

/// What the panels keep between frames.
#[derive(Default)]
pub struct Panels {
    source: source::Pane,
}

impl Panels {
    pub(crate) fn toolbar(&mut self, ui: &mut Ui, view: &mut View) {
        let (debugger, Some(document)) = (&view.state.debugger, &view.state.document) else {
            return;
        };
        let condition = &document.trace.run.header.condition;
        if !condition.is_empty() {
            let count = document.trace.tree.total().witnesses;
            let tip = format!(
                "{}: {} (V)",
                printable(condition),
                counted(count, "satisfying execution")
            );
            let button = ui.add_enabled(count > 0, Button::new("Next satisfying"));
            if button
                .on_hover_text(&tip)
                .on_disabled_hover_text(&tip)
                .clicked()
            {
                view.send(Message::GoToWitness(keys::direction(
                    ui.input(|input| input.modifiers),
                )));
            }
        }
        ui.separator();
        let label = match debugger.findings.faults() {
            0 => "Findings".into(),
            count => format!("Findings ({count})"),
        };
        let tip = "What went wrong, and why (D)";
        view.switch(
            ui,
            debugger.findings.is_shown,
            &label,
            tip,
            Message::ToggleFindings,
        );
        let tip = "The program, linked with its events (P)";
        view.switch(
            ui,
            debugger.source.is_shown(),
            "Source",
            tip,
            Message::ToggleSource,
        );
    }

    /// Runs before the inspector and the canvas are laid out.
    pub(crate) fn panels(&mut self, ui: &mut Ui, view: &mut View) {
        let (debugger, Some(document)) = (&view.state.debugger, &view.state.document) else {
            return;
        };
        let (has_findings, has_source) = (debugger.findings.is_shown, debugger.source.is_shown());
        if !has_findings && !has_source {
            return;
        }
        let room = ui.available_width();
        let frame = Frame::new()
            .fill(view.color(Ink::Paper))
            .inner_margin(Margin::same(10));
        let panel = egui::Panel::left("debugger")
            .frame(frame)
            .default_size(ui.ctx().content_rect().width() * 0.3);
        panel
            .size_range(200.0..=(room * 0.6).max(200.0))
            .show(ui, |ui| {
                ui.take_available_space();
                if has_findings {
                    let share = if has_source { 0.5 } else { 1.0 };
                    findings::show(ui, view, ui.available_height() * share);
                }
                if has_findings && has_source {
                    ui.separator();
                }
                if has_source {
                    self.source.show(ui, view, document);
                }
            });
    }
}

/// A sentence of the analysis, whose `names` are set in the typeface of code.
pub fn prose(view: &View, text: &str, ink: Ink) -> LayoutJob {
    let mut job = LayoutJob::default();
    let is_paired = text.matches('`').count().is_multiple_of(2);
    for (index, part) in text
        .splitn(if is_paired { usize::MAX } else { 1 }, '`')
        .enumerate()
    {
        let font = [FontId::proportional(13.5), FontId::monospace(12.0)][index % 2].clone();
        let format = TextFormat {
            valign: Align::Center,
            ..TextFormat::simple(font, view.color(ink))
        };
        job.append(part, 0.0, format);
    }
    job
}

/// egui's own colour for links is too pale to read.
fn link(ui: &mut Ui, view: &View, text: String) -> Response {
    ui.link(RichText::new(text).color(view.color(Ink::Extension)))
}

/// A file's name without its folders.
fn short(path: &str) -> String {
    printable(path.rsplit(['/', '\\']).next().unwrap_or(path)).into_owned()
}
