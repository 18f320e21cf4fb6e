//! What a step did, and how it ended.

use eframe::egui::{RichText, Ui};
use figure::text::counted;
use figure::{Ink, Outcome};
use rustc_hash::FxHashSet;
use trace::{StepId, printable};

use crate::Document;
use crate::widgets::View;

pub fn show(ui: &mut Ui, view: &View, document: &Document, step: StepId) {
    let tree = &document.trace.tree;
    let graph = document.inspector.cursor.graph(tree);
    let line = |ui: &mut Ui, text: String, ink: Ink| {
        drop(ui.label(RichText::new(text).monospace().color(view.color(ink))))
    };
    let delta = tree.delta(step);
    match (
        figure::revisit_caption(tree, step),
        graph.id_at(delta.event),
    ) {
        _ if step == StepId::ROOT => line(ui, "the empty graph".into(), Ink::Muted),
        (Some([kind, events]), _) => line(ui, format!("{kind}: {events}"), Ink::Revisit),
        // The sentence above has said which operations the step adds.
        (None, Some(id)) if tree.tables().operation(id).is_some() => {}
        (None, Some(id)) if delta.kind == trace::StepKind::Extension => line(
            ui,
            format!("extension: {}", tree.tables().line(id)),
            Ink::Extension,
        ),
        (None, _) => line(ui, delta.kind.name().into(), Ink::Extension),
    }
    // The sentence above counts those that differ only in their rank or object.
    let mut shown = FxHashSet::default();
    let reports = tree.reports_at(step);
    for report in reports.filter(|it| shown.insert((&it.kind, &it.line, &it.message))) {
        let outcome = Outcome::of_report(report);
        let place = report
            .line
            .as_ref()
            .map_or_else(String::new, |(file, line)| {
                format!(" at {}:{line}", printable(file))
            });
        line(
            ui,
            format!("{} {}{place}", outcome.sign(), printable(&report.kind)),
            outcome.ink(),
        );
        for text in report
            .message
            .lines()
            .filter(|text| !text.trim().is_empty())
        {
            line(ui, format!("  {}", printable(text)), outcome.ink());
        }
    }
    if let Some(outcome) = tree
        .end(step)
        .filter(|_| !tree.is_failing(step))
        .map(Outcome::Ended)
    {
        line(
            ui,
            format!("{} {}", outcome.sign(), outcome.word()),
            outcome.ink(),
        );
    }
    if tree.leaf(step).is_some_and(|leaf| leaf.witness) {
        let (outcome, condition) = (Outcome::Witness, &document.trace.run.header.condition);
        let text = format!(
            "{} satisfies the condition: {}",
            outcome.sign(),
            printable(condition)
        );
        line(ui, text, outcome.ink());
    }
    let events = counted(graph.ids().count() as u64, view.state.vocabulary().event);
    let numbers = tree.numbers(tree.subtree(step));
    let below = counted(numbers.end - numbers.start - 1, "step");
    line(
        ui,
        format!("{events}, {below} below, hash {}", graph.hash()),
        Ink::Muted,
    );
}
