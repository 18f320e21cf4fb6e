//! The list of findings, with the fixes and the marks of the open one.

use analysis::Line;
use analysis::findings::{Explanation, Fix};
use eframe::egui::{Align, Button, Frame, Label, Margin, Response, RichText, ScrollArea, Ui};
use figure::Ink;
use figure::text::{counted, grouped};

use super::{Findings, FindingsMessage, Stage};
use crate::inspector::annotation::inks;
use crate::run::{RunMessage, Trial};
use crate::widgets::{View, file_name, link, prose};

/// How many findings are listed, and how many marks of one.
const LISTED: usize = 100;

pub fn show(ui: &mut Ui, view: &mut View) {
    let findings = &view.state.debugger.findings;
    let remark = match findings.search.stage() {
        Stage::PutOff => Some("Only reported errors are listed until the run ends."),
        Stage::Stopped => Some("Only reported errors are listed, since the scan did not end."),
        _ if findings.faults() > 0 => None,
        Stage::Done => Some("No findings."),
        Stage::Pending | Stage::Scanning => Some("Looking for findings…"),
    };
    if let Some(remark) = remark {
        ui.weak(remark);
    }
    let id = ui.scope_id().with("open finding");
    let was_open = ui
        .data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, findings.open), findings.open));
    let height = ui.available_height();
    let area = ScrollArea::vertical().id_salt("findings").animated(false);
    area.auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 16.0;
        for (index, finding) in findings.list.iter().enumerate().take(LISTED) {
            if index == findings.faults() {
                blocked_summary(ui, view, findings);
                if !findings.lists_blocked {
                    return;
                }
            }
            let (is_open, (ink, tint)) = (findings.open == Some(index), inks(finding.kind));
            let (kind, step) = (finding.kind.name(), grouped(finding.step));
            let title = format!("{kind} at step {step}: {}", finding.message);
            let title = entry(ui, view, &title, ink, is_open.then_some(tint));
            if title.clicked() {
                view.send(FindingsMessage::Pick(index));
            }
            if is_open {
                let details = ui.scope(|ui| details(ui, view, finding)).response;
                if was_open != findings.open {
                    let all = title.rect.union(details.rect);
                    ui.scroll_to_rect(all, (all.height() > height).then_some(Align::TOP));
                }
            }
        }
        more(ui, findings.list.len());
    });
}

/// For the status bar, since the list is closed while it has no faults.
pub fn scan_status(ui: &mut Ui, view: &mut View) {
    let findings = &view.state.debugger.findings;
    let (text, verb, message) = if let Some(done) = findings.search.scanned() {
        let text = format!("Scanning for findings: {:.0}%", (done * 100.0).floor());
        (text, "Stop scanning", FindingsMessage::StopScan)
    } else if findings.search.stage() == Stage::Stopped {
        let text = "Not scanned for findings.".into();
        (text, "Scan", FindingsMessage::RestartScan)
    } else {
        return;
    };
    ui.weak(text);
    if ui.link(verb).clicked() {
        view.send(message);
    }
}

/// A button as wide as the pane.
fn entry(ui: &mut Ui, view: &View, text: &str, ink: Ink, tint: Option<Ink>) -> Response {
    let button = Button::new(()).left_text(prose(view, text, ink)).wrap();
    let button = button.fill(view.color(tint.unwrap_or(Ink::Canvas)));
    ui.add(button.min_size([ui.available_width(), 0.0].into()))
}

/// Correct programs have blocked executions too, so they must not bury the findings.
fn blocked_summary(ui: &mut Ui, view: &mut View, findings: &Findings) {
    let causes = counted((findings.list.len() - findings.faults()) as u64, "cause");
    let verb = if findings.lists_blocked {
        "hide"
    } else {
        "show"
    };
    let text = view.say(&format!(
        "Some executions are blocked, as is normal: {verb} {causes}"
    ));
    if entry(ui, view, &text, Ink::Muted, None).clicked() {
        view.send(FindingsMessage::ToggleBlocked);
    }
}

fn details(ui: &mut Ui, view: &mut View, finding: &Explanation) {
    if let Some(best) = finding.fixes.first() {
        fix(ui, view, finding, 0, best);
    }
    let changes = || finding.fixes.iter().flat_map(|fix| &fix.changes);
    for help in &finding.help {
        if !changes().any(|change| help.contains(&change.advice)) {
            ui.label(prose(view, &format!("help: {help}"), Ink::Complete));
        }
    }
    marks(ui, view, finding);
    for note in &finding.notes {
        ui.label(prose(view, &format!("note: {note}"), Ink::Muted));
    }
    for (index, alternative) in finding.alternatives() {
        fix(ui, view, finding, index, alternative);
    }
    ui.add_space(4.0);
}

fn fix(ui: &mut Ui, view: &mut View, finding: &Explanation, index: usize, fix: &Fix) {
    let tint = (view.state.debugger.findings.fix == index).then_some(Ink::CompleteTint);
    let changes = |ui: &mut Ui, view: &mut View| {
        for (change, edit) in fix.changes.iter().enumerate() {
            let opening = match (index, change) {
                (0, 0) => "Fix:",
                (_, 0) => "Or:",
                _ => "and",
            };
            let text = format!("{opening} {}", edit.advice);
            let button = entry(ui, view, &text, Ink::Complete, tint);
            if (button.on_hover_text("Show this line, and why it helps")).clicked() {
                view.send(FindingsMessage::PickFix { fix: index, change });
            }
        }
    };
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let is_ready = !view.state.debugger.findings.is_pending();
        let button = ui.add_enabled(is_ready, Button::new("Try"));
        let button = button.accessible_name(format!("Try fix {}", index + 1));
        let tip = "Run the program with this fix, without touching its files";
        if button.on_hover_text(tip).clicked()
            && let Some(document) = &view.state.document
        {
            view.send(RunMessage::TryFix(Box::new(Trial {
                name: document.name.clone(),
                path: document.path.clone(),
                loaded: document.loaded(),
                finding: finding.clone(),
                fix: index,
            })));
        }
        ui.vertical(|ui| changes(ui, view));
    });
}

fn marks(ui: &mut Ui, view: &mut View, finding: &Explanation) {
    let (ink, _) = inks(finding.kind);
    for (index, mark) in finding.marks.iter().enumerate().take(LISTED) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = [5.0, 0.0].into();
            let number = RichText::new((index + 1).to_string()).monospace();
            let pill = Frame::new()
                .fill(view.color(ink))
                .corner_radius(4)
                .inner_margin(Margin::symmetric(3, 0));
            pill.show(ui, |ui| ui.label(number.color(view.color(Ink::Paper))));
            let place = match (&mark.line, mark.event) {
                (Some(Line { file, line }), _) => format!("{}:{line}", file_name(file)),
                (None, event) => event.map(|event| event.to_string()).unwrap_or_default(),
            };
            // An empty link would send the words after it back to the start of the line.
            let place = (!place.is_empty()).then(|| link(ui, view, place));
            if place.is_some_and(|place| place.on_hover_text("Go to its line").clicked()) {
                view.send(FindingsMessage::PickMark(index));
            }
            ui.add(Label::new(prose(view, &mark.label, Ink::Text)).wrap());
        });
    }
    more(ui, finding.marks.len());
}

fn more(ui: &mut Ui, count: usize) {
    if count > LISTED {
        ui.weak(format!(
            "`genmc-trace explain --json` lists {} more.",
            grouped((count - LISTED) as u64)
        ));
    }
}
