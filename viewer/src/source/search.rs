//! Finds a step that adds an event of a given line.

use std::ops::ControlFlow;

use analysis::findings::Line;
use trace::{EventId, Exploration, Slice, StepId, Tables, Tree};

use crate::open::reading::unreadable;
use crate::outbox::Outbox;
use crate::task::Task;
use crate::{Document, Message};

/// Whether an event has the line in its call stack.
pub fn is_at<'a>(tables: &'a Tables, place: &Line) -> impl Fn(EventId) -> bool + Copy + use<'a> {
    let (file, line) = (tables.find_name(&place.file), place.line);
    move |id| {
        let mut frames = tables.frames(tables.stack(id));
        frames.any(|frame| (Some(frame.file), frame.line) == (file, line))
    }
}

/// The first among the steps that are loaded.
pub fn first_step_at(tree: &Tree, place: &Line) -> Option<StepId> {
    let (tables, is_wanted) = (tree.tables(), is_at(tree.tables(), place));
    let adds: Vec<bool> = tables
        .deltas()
        .map(|(_, delta)| delta.puts().any(is_wanted))
        .collect();
    adds.contains(&true)
        .then(|| tree.steps().find(|&step| adds[tree.delta_id(step).index()]))?
}

/// Goes to the first in the whole run.
pub fn scan_for(place: Line, document: &Document, out: &Outbox) -> Task {
    let (reading, description) = (
        document.reading.clone(),
        format!("Looking for line {}", place.line),
    );
    let search = Task::start(description, out, move |context| {
        reading.give_way();
        let mut found = None;
        let examine = |Slice { trace, .. }: Slice| {
            first_step_at(&trace.tree, &place).map(|step| trace.tree.number(step))
        };
        let scan = reading
            .store
            .scan(None, &context.progress, examine, |number| {
                found = number;
                number.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
            });
        scan.map_err(unreadable)?;
        Ok(found.map(|number| Message::GoToStepOf(reading, number)))
    });
    search.about(document)
}
