//! The list of findings, with the details of the open one.

use analysis::findings::Finding;
use eframe::egui::{Align, Button, Frame, Label, Margin, RichText, ScrollArea, Ui};
use figure::Ink;
use figure::text::grouped;

use super::FindingsMessage;
use crate::inspector::annotation::inks;
use crate::widgets::{View, file_name, link, prose};

/// How many findings are listed, and how many marks of one.
const LISTED: usize = 100;

pub fn show(ui: &mut Ui, view: &mut View) {
    let height = ui.available_height();
    let findings = &view.state.debugger.findings;
    if findings.list.is_empty() {
        ui.weak(if findings.is_pending() {
            "Looking for findings…"
        } else {
            "No findings."
        });
    }
    let id = ui.scope_id().with("open finding");
    let was_open = ui
        .data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, findings.open), findings.open));
    let area = ScrollArea::vertical().id_salt("findings").animated(false);
    area.max_height(height)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.spacing_mut().interact_size.y = 16.0;
            for (index, finding) in findings.list.iter().enumerate().take(LISTED) {
                let (is_open, (ink, tint)) = (findings.open == Some(index), inks(finding.kind));
                let title = format!(
                    "{} at step {}: {}",
                    finding.kind.name(),
                    grouped(finding.step.0.into()),
                    finding.message
                );
                let button = Button::new(()).left_text(prose(view, &title, ink));
                let button = button
                    .fill(view.color(if is_open { tint } else { Ink::Canvas }))
                    .wrap();
                let response = ui.add(button.min_size([ui.available_width(), 0.0].into()));
                if response.clicked() {
                    view.send(FindingsMessage::Pick(index));
                }
                if is_open {
                    let details = ui.indent(index, |ui| details(ui, view, finding)).response;
                    if was_open != findings.open {
                        let all = response.rect.union(details.rect);
                        ui.scroll_to_rect(all, (all.height() > height).then_some(Align::TOP));
                    }
                }
            }
            more(ui, findings.list.len());
        });
}

fn details(ui: &mut Ui, view: &mut View, finding: &Finding) {
    for help in &finding.help {
        ui.label(prose(view, &format!("help: {help}"), Ink::Complete));
    }
    let (ink, _) = inks(finding.kind);
    for (index, mark) in finding.marks.iter().enumerate().take(LISTED) {
        ui.horizontal_top(|ui| {
            let number = RichText::new((index + 1).to_string()).monospace();
            let pill = Frame::new()
                .fill(view.color(ink))
                .corner_radius(4)
                .inner_margin(Margin::symmetric(3, 0));
            pill.show(ui, |ui| ui.label(number.color(view.color(Ink::Paper))));
            let place = match (&mark.line, mark.event) {
                (Some(line), _) => format!("{}:{}", file_name(&line.file), line.line),
                (None, event) => event.map(|event| event.to_string()).unwrap_or_default(),
            };
            if link(ui, view, place)
                .on_hover_text("Go to this event and its line")
                .clicked()
            {
                view.send(FindingsMessage::PickMark(index));
            }
            ui.add(Label::new(prose(view, &mark.label, Ink::Text)).wrap());
        });
    }
    more(ui, finding.marks.len());
    for note in &finding.notes {
        ui.label(prose(view, &format!("note: {note}"), Ink::Muted));
    }
}

fn more(ui: &mut Ui, count: usize) {
    if count > LISTED {
        ui.weak(format!(
            "`genmc-trace explain --json` lists {} more.",
            grouped((count - LISTED) as u64)
        ));
    }
}
