//! The band that says that the run on show has fixes which the source lacks, and how it went.

use analysis::findings::FindingKind;
use eframe::egui::{Frame, Label, Margin, Panel, Sides, Ui};
use figure::Ink;
use figure::text::counted;

use super::{RunMessage, Trial};
use crate::State;
use crate::widgets::{View, progress, prose};

pub fn show(ui: &mut Ui, view: &mut View) {
    let state = view.state;
    let trials = state.run.trials(state.document.as_ref());
    if trials.is_empty() {
        return;
    }
    let (verdict, ink, tint) = verdict(state);
    let mut lines = vec![prose(view, &verdict, ink)];
    let advice = trials.iter().flat_map(Trial::advice);
    lines.extend(advice.map(|advice| prose(view, &format!("Tried: {advice}"), Ink::Text)));
    let text = |ui: &mut Ui| {
        ui.vertical(|ui| {
            lines
                .into_iter()
                .for_each(|line| drop(ui.add(Label::new(line).wrap())))
        });
    };
    let frame = Frame::new().inner_margin(Margin::symmetric(10, 6));
    Panel::top("trial")
        .frame(frame.fill(view.color(tint)))
        .show(ui, |ui| {
            Sides::new().shrink_left().wrap().show(ui, text, |ui| {
                if state.run.is_running() {
                    view.button(ui, "Stop the trial", "End the run", RunMessage::Stop);
                } else {
                    let tip = "Go back to the run before the last fix";
                    view.button(ui, "Undo the fix", tip, RunMessage::UndoFix);
                }
            });
        });
}

fn verdict(state: &State) -> (String, Ink, Ink) {
    let findings = &state.debugger.findings;
    let document = state.document.as_ref();
    let is_over = !state.run.is_running() && state.follow.is_none() && !findings.is_pending();
    let Some(document) = document.filter(|_| is_over) else {
        let counts = state.run.counts.map(progress).unwrap_or_default();
        return (format!("Trying a fix… {counts}"), Ink::Text, Ink::Event);
    };
    let (outcome, ink, tint) = match findings.list.first().map(|it| (it.kind, &it.message)) {
        Some((FindingKind::Error | FindingKind::Deadlock, message)) => (
            format!("still fails: {message}"),
            Ink::Error,
            Ink::ErrorTint,
        ),
        Some((FindingKind::Vacuous, message)) => (
            format!("proves nothing: {message}"),
            Ink::Blocked,
            Ink::BlockedTint,
        ),
        _ => {
            let complete = counted(document.trace.tree.total().complete, "complete execution");
            let rest = match findings.faults() {
                0 => String::new(),
                count => format!(", but {}", counted(count as u64, "lesser finding")),
            };
            (
                format!("has no error or hang in {complete}{rest}"),
                Ink::Complete,
                Ink::CompleteTint,
            )
        }
    };
    (
        format!("The trial {outcome}. Your source is unchanged."),
        ink,
        tint,
    )
}
