//! Progress, errors and warnings, under the toolbar.

use eframe::egui::{Frame, Id, Margin, Modal, Panel, ProgressBar, RichText, Sides, Ui};
use figure::Ink;
use figure::text::reworded;

use super::Notice;
use crate::export::ExportMessage;
use crate::widgets::View;
use crate::{Message, files};

/// A badly damaged trace has very many warnings.
const MOST_SHOWN: usize = 4;

pub fn show(ui: &mut Ui, view: &mut View) {
    let state = view.state;
    let band = |fill| {
        Frame::new()
            .fill(fill)
            .inner_margin(Margin::symmetric(10, 6))
    };
    if let Some(task) = &state.task {
        Panel::top("progress")
            .frame(band(view.color(Ink::Event)))
            .show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(format!("{}…", task.description));
                    match task.job.fraction() {
                        Some(done) => ui
                            .add(
                                ProgressBar::new(done)
                                    .desired_width(240.0)
                                    .show_percentage(),
                            )
                            .accessible_name("Progress"),
                        None => ui.spinner(),
                    };
                    view.button(ui, "Cancel", "Stop this", Message::Cancel);
                });
            });
    }
    if let Some(path) = state.export.writing() {
        Panel::top("writing")
            .frame(band(view.color(Ink::Event)))
            .show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(format!("Writing {}…", files::name(path)));
                    if let Some(done) = state.export.scanned() {
                        let bar = ProgressBar::new(done)
                            .desired_width(240.0)
                            .show_percentage();
                        ui.add(bar).accessible_name("Progress of the export");
                    }
                    view.button(ui, "Cancel export", "Write nothing", ExportMessage::Cancel);
                });
            });
    }
    if state.notices.is_empty() {
        return;
    }
    let has_error = state
        .notices
        .iter()
        .any(|notice| matches!(notice, Notice::Error(_)));
    let fill = view.color(if has_error {
        Ink::ErrorTint
    } else {
        Ink::BlockedTint
    });
    let (error, warning, plain) = (
        view.color(Ink::Error),
        view.color(Ink::Blocked),
        view.color(Ink::Text),
    );
    let vocabulary = view.state.vocabulary();
    let list = |ui: &mut Ui| {
        let earlier = state.notices.len().saturating_sub(MOST_SHOWN);
        if earlier > 0 {
            ui.weak(figure::text::counted(earlier as u64, "earlier warning"));
        }
        for notice in &state.notices[earlier..] {
            ui.label(match notice {
                Notice::Error(text) => RichText::new(format!("Error: {text}")).color(error),
                Notice::Warning(text) => RichText::new(format!("Warning: {text}")).color(warning),
                Notice::Hint(text) => {
                    RichText::new(reworded(vocabulary, &format!("Note: {text}"))).color(plain)
                }
            });
        }
    };
    Panel::top("notices").frame(band(fill)).show(ui, |ui| {
        let dismiss =
            |ui: &mut Ui| view.button(ui, "Dismiss", "Hide these messages", Message::Dismiss);
        Sides::new()
            .shrink_left()
            .wrap()
            .show(ui, |ui| drop(ui.vertical(list)), dismiss);
    });
}

pub fn confirmation(ui: &Ui, view: &mut View) {
    let Some(confirmation) = &view.state.confirmation else {
        return;
    };
    let modal = Modal::new(Id::unique("confirmation")).show(ui.ctx(), |ui| {
        ui.set_width(460.0);
        ui.label(&confirmation.question);
        ui.add_space(10.0);
        ui.horizontal(|ui| {
            for (label, is_confirmed) in [("Go back", false), (confirmation.verb, true)] {
                if ui.button(label).clicked() {
                    view.send(Message::Confirm(is_confirmed));
                }
            }
        });
    });
    if modal.should_close() {
        view.send(Message::Confirm(false));
    }
}
